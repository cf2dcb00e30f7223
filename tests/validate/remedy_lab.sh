# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # lab.sh and measure.sh share these variables
#
# Workloads and settings for the changes that are made to the host or the application, not the NIC.

# shellcheck source=tests/decisions/loads.sh
. "$(dirname "${BASH_SOURCE[0]}")/../decisions/loads.sh"

# The kernel changes the type of a device's IOMMU domain only while the device has no driver.
set_iommu() {
	local device driver

	device=$(realpath "/sys/class/net/$DEVICE/device") device=${device%/virtio*}
	[ -e "$device/iommu_group" ] && [ "$(<"$device/iommu_group/type")" != "$1" ] || return 0
	driver=$(realpath "$device/driver")
	echo "${device##*/}" >"$driver/unbind"
	echo "$1" >"$device/iommu_group/type"
	echo "${device##*/}" >"$driver/bind"
	ip address add "$guest/24" dev "$DEVICE"
	ip link set "$DEVICE" up
}

# set_firewall none|stateful|untracked: the last makes the change that laws describes.
set_firewall() {
	local ports='{ 80, 6379 }'

	[ -z "${has_firewall:-}" ] || nft flush ruleset
	has_firewall=${1#none}
	[ -n "$has_firewall" ] || return 0
	nft -f - <<-END
		table inet firewall {
			chain input {
				type filter hook input priority filter; policy drop
				ct state established,related accept
				tcp dport $ports accept
				ip protocol icmp accept
				iif lo accept
			}
		}
	END
	[ "$1" = stateful ] || nft -f - <<-END
		table inet raw {
			chain in { type filter hook prerouting priority raw; tcp dport $ports notrack; }
			chain out { type filter hook output priority raw; tcp sport $ports notrack; }
		}
	END
}

# set_up_host [NAME=VALUE...]: by default, none of the remedies is in place.
set_up_host() {
	iommu=DMA firewall=none ktls='' pipeline=1 reuses=100000000 segments=1 counter=''
	[ $# = 0 ] || eval "$*"
	set_iommu "$iommu"
	set_firewall "$firewall"
}

make_certificate() {
	[ -e "$out/tls.pem" ] || peer openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=guest \
		-keyout "$out/tls.pem" -out "$out/tls.pem" >/dev/null
}

# load_web BYTES [TLS_VERSION]
load_web() {
	local server="keepalive_requests $reuses; listen 127.0.0.1:81; location /status { stub_status; }"

	[ "$1" -ge 1000000 ] || counter=nginx_requests
	if [ $# = 1 ]; then
		serve_file "$1" 80 "listen 80; $server"
		there "${wrk[@]}" -c 64 "http://$guest/file"
		return
	fi
	make_certificate
	modprobe -a tls gcm aesni_intel
	serve_https "$1" "ssl_protocols $2; ${ktls:+ssl_conf_command Options KTLS;} $server"
	there "${wrk[@]}" -c 4 "https://$guest/file"
	# The first handshakes are slow, and are no part of a steady load.
	until [ "$(nginx_requests)" -gt 40 ]; do
		sleep 0.05
	done
}

nginx_requests() {
	printf 'GET /status HTTP/1.0\r\n\r\n' >&3
	awk '/^ [0-9]/ { print $3 }' <&3
} 3<>/dev/tcp/127.0.0.1/81

# load_cache get|set|incr: Redis, with values of 100 bytes.
load_cache() {
	counter=redis_commands
	here redis-server --protected-mode no --save '' --dir /run
	listening 6379
	peer redis-benchmark -h "$guest" -t set -d 100 -n 1 -c 1 >/dev/null
	there redis-benchmark -h "$guest" -t "$1" -d 100 -c 50 -P "$pipeline" -n 1000000000
}

redis_commands() {
	printf 'INFO stats\r\nQUIT\r\n' >&3
	awk -F'[:\r]' '/^total_commands_processed/ { print $2 }' <&3
} 3<>/dev/tcp/127.0.0.1/6379

# HTTP/3 downloads from ngtcp2's server.
load_quic() {
	counter=udp_bytes_sent port=$((port + 1))
	mkdir -p /run/www
	head -c 10000000 /dev/zero >/run/www/file
	make_certificate
	here gtlsserver -q -d /run/www --max-gso-dgrams "$segments" "$guest" $port "$out"/tls.pem{,}
	until [ -n "$(ss -Hlun "sport = $port")" ]; do
		kill -0 "${near[-1]}"
		sleep 0.02
	done
	there gtlsclient -q -n 1000 "$guest" $port "https://$guest/file"
}

# load_packets BYTES INSTRUCTIONS: a stream of UDP datagrams, with that much work for each.
load_packets() {
	counter=udp_bytes_sent port=$((port + 1))
	there "$workloads/datagrams" receive $port
	here datagrams send 192.0.2.1 $port "$1" 1000000000 "$2" "$segments"
}

# IP counts its headers and UDP's once for each call.
udp_bytes_sent() {
	awk '!seen[$1]++ { split($0, names); next }
		{ for (i = 2; i <= NF; i++) count[$1 names[i]] = $i }
		END { printf "%.0f\n", count["IpExt:OutOctets"] - 28 * count["Ip:OutRequests"] }' \
		/proc/net/snmp /proc/net/netstat
}

# counted_rate SECONDS: like the program "throughput", but it reads the server's own counter.
counted_rate() {
	local pause

	for pause in 0 "$1"; do
		sleep "$pause"
		echo "$($counter) $EPOCHREALTIME $(awk '/\.idle_sleeptime/ { print $3; exit }' /proc/timer_list)"
	done | awk 'NR == 1 { split($0, first) }
		END { s = $2 - first[2]; printf "%.0f %.3f\n", ($1 - first[1]) / s, 1 - ($3 - first[3]) / 1e9 / s }'
}
