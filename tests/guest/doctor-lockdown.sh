#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "laws doctor" as the kernel is restricted step by step. No restriction can be lifted without a
# reboot, so this suite needs a guest to itself.
# shellcheck source=tests/guest/doctor-lib.sh
. "$(dirname "$0")/doctor-lib.sh"

sign_file=$headers/scripts/sign-file

# Signs the module as DKMS does, with the same certificate path and key name.
install_signed_module() {
	mkdir -p /var/lib/dkms
	[ -e /run/mok.key ] || openssl req -new -x509 -nodes -subj '/CN=DKMS module signing key' \
		-newkey rsa:1024 -keyout /run/mok.key -outform DER -out /var/lib/dkms/mok.pub 2>/dev/null
	"$sign_file" sha256 /run/mok.key /var/lib/dkms/mok.pub "$LAWS_KO" signed.ko
	install_module signed.ko
}

test_1_lockdown() {
	install_module "$LAWS_KO"
	modprobe laws
	mount -t securityfs securityfs /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	expect_doctor 0 ''

	rmmod laws
	expect_doctor 3 'not_loaded lockdown'
	expect_text facts 'locked down \(integrity\), and the module is unsigned'
	load_is_refused 'Operation not permitted'
}

test_2_a_rejected_key() {
	echo 1 >/sys/module/module/parameters/sig_enforce
	install_signed_module
	expect_doctor 3 'not_loaded key_rejected'
	expect_text facts 'DKMS module signing key.*Enroll MOK.*mokutil --import /var/lib/dkms/mok.pub'
	load_is_refused 'Key was rejected by service'

	# Some versions of kmod cannot read a SHA-3 signature. The module must not be called unsigned.
	openssl cms -sign -binary -nocerts -noattr -md sha3-256 -outform DER -in "$LAWS_KO" -out sha3.p7s \
		-inkey /run/mok.key -signer <(openssl x509 -inform DER -in /var/lib/dkms/mok.pub)
	"$sign_file" -s sha3.p7s sha256 /var/lib/dkms/mok.pub "$LAWS_KO" signed.ko
	install_module signed.ko
	run 3 laws doctor
	expect_text out 'module is signed'

	# One of the kernel's own modules stands in for a laws.ko whose key is enrolled.
	xz -dcf "$stock"/kernel/drivers/net/dummy.ko* >trusted.ko
	install_module trusted.ko
	expect_doctor 3 not_loaded
	expect_text facts 'whose key the kernel trusts'
	insmod trusted.ko
}

test_3_loading_disabled() {
	install_module
	echo 1 >/proc/sys/kernel/modules_disabled
	expect_doctor 3 loading_disabled
}

run_steps
