# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034 # some commands are for the peer's shell, and variables for callers
#
# Workloads and NIC settings, for a server that has a peer.

workloads=$(dirname "$(command -v stream)")
guest=192.0.2.2
: "${DEVICE:=eth0}" "${PEER_DEVICE:=tap0}"
port=7300
near=() far=()

# Starts a command at the normal priority, whatever this shell's is.
here() {
	nice -n $((-$(nice))) "$@" >/dev/null 2>&1 &
	near+=($!)
}

there() {
	far+=("$(peer bash -c 'timeout 900 "$@" >/dev/null 2>&1 & echo $!' - "$@")")
}

stop_load() {
	peer kill "${far[@]}" >/dev/null || true
	kill "${near[@]}" 2>/dev/null || true
	[ ${#near[@]} = 0 ] || wait "${near[@]}" 2>/dev/null || true
	near=() far=()
}

listening() {
	until [ -n "$(ss -Hltn "sport = $1")" ]; do
		kill -0 "${near[-1]}"
		sleep 0.02
	done
}

# load_nginx BYTES [gzip|tls]: downloads of one file.
load_nginx() {
	local wrk=(wrk -t 1 -c 16 -d 900 --timeout 900) scheme=http

	port=$((port + 1))
	mkdir -p /run/www
	seq 1000000 | head -c "$1" >/run/www/file || true
	cat >/run/www.conf <<-END
		user root; daemon off; master_process off; pid /run/www.pid;
		events { }
		http {
			access_log off; keepalive_requests 100000000; client_max_body_size 0;
			client_body_temp_path /run/tmp; proxy_temp_path /run/tmp; scgi_temp_path /run/tmp;
			fastcgi_temp_path /run/tmp; uwsgi_temp_path /run/tmp;
			sendfile $sendfile; gzip on; gzip_types *;
			server { listen $port; root /run/www; }
		}
	END
	[ "${2:-}" != gzip ] || wrk+=(-H 'Accept-Encoding: gzip')
	here nginx -e /run/www.log -c /run/www.conf
	listening $port
	there "${wrk[@]}" "$scheme://$guest:$port/file"
}

# load_stream BYTES INSTRUCTIONS [PERIOD_US]: one connection, with that much work for each write.
load_stream() {
	port=$((port + 1))
	there "$workloads/stream" receive $port
	here stream send 192.0.2.1 $port "$1" 1000000000 "${@:2}"
}

# load_upload CONNECTIONS READ_BYTES
load_upload() {
	port=$((port + 1))
	here iperf3 -s -p $port -i 0
	listening $port
	there iperf3 -c $guest -p $port -t 900 -i 0 -P "$1" -l "$2"
}

# load_answers BYTES, load_questions BYTES: eight processes send, or fetch, that much a request.
load_answers() {
	for port in $(seq $((port + 1)) $((port + 8))); do
		here service server $guest "$port" "$1"
		there "$workloads/service" client $guest "$port" "$1" 1000000000
	done
}

load_questions() {
	for port in $(seq $((port + 1)) $((port + 8))); do
		there "$workloads/service" server 192.0.2.1 "$port" "$1"
		here service client 192.0.2.1 "$port" "$1" 1000000000
	done
}

# load_datagrams BYTES INSTRUCTIONS: UDP datagrams, which IP fragments if they are large.
load_datagrams() {
	port=$((port + 1)) datagram_bytes=$1
	there "$workloads/datagrams" receive $port
	here datagrams send 192.0.2.1 $port "$1" 1000000000 "$2"
}

# set_up [NAME=VALUE...]: by default the offloads are on, as on a modern NIC, and sendfile is off.
set_up() {
	local tso=on gro=on hw_gro=on mtu=1500 link='' feature

	sendfile=off datagram_bytes=0
	[ $# = 0 ] || eval "$*"
	ethtool -K "$DEVICE" tso $tso gro $gro >/dev/null
	for feature in $(ethtool -k "$DEVICE" | sed -nE 's/^(rx-gro-hw|large-receive-offload): o(n|ff)$/\1/p'); do
		ethtool -K "$DEVICE" "${feature/large-receive-offload/lro}" $hw_gro >/dev/null
	done
	ip link set "$DEVICE" mtu $mtu
	# A real driver resets its device for some of these changes.
	until busybox ping -c 1 -W 1 192.0.2.1 &>/dev/null; do
		sleep 0.05
	done
	# With its default queue length, the tap would drop packets that the slow guest has room
	# for.
	peer ip link set "$PEER_DEVICE" mtu $mtu txqueuelen 20000
	tc qdisc replace dev "$DEVICE" root pfifo_fast
	# An idle guest's timers fire late, so the burst allows 20 ms of traffic.
	[ -z "$link" ] ||
		tc qdisc replace dev "$DEVICE" root tbf rate "${link}mbit" burst $((link * 2500)) limit 20m
	${AFTER_SET_UP:-}
}
