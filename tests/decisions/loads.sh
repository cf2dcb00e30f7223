# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # lab.sh sets the variables
#
# Real servers on their usual ports, each loaded from outside the guest by a real client.

# shellcheck source=tests/validate/lab.sh
. "$(dirname "${BASH_SOURCE[0]}")/../validate/lab.sh"

outside=192.0.2.1
wrk=(wrk -t 1 -d 900 --timeout 900)

# nginx_config DIRECTORY SERVER_DIRECTIVES
nginx_config() {
	cat <<-END
		user root; daemon off; master_process off; pid $1/nginx.pid;
		events { }
		http {
			access_log off; keepalive_requests 100000000; sendfile $sendfile; tcp_nopush on;
			client_body_temp_path $1; proxy_temp_path $1; scgi_temp_path $1;
			fastcgi_temp_path $1; uwsgi_temp_path $1;
			server { root $1; $2 }
		}
	END
}

# serve_file BYTES PORT [SERVER_DIRECTIVES]
serve_file() {
	mkdir -p /run/www
	head -c "$1" /dev/zero >/run/www/file
	nginx_config /run/www "${3:-listen $2;}" >/run/www.conf
	here nginx -e /run/www.log -c /run/www.conf
	listening "$2"
}

# serve_https BYTES DIRECTIVES
serve_https() {
	serve_file "$1" 443 "listen 443 ssl; ssl_certificate $out/tls.pem; ssl_certificate_key $out/tls.pem; $2"
}

load_nothing() {
	:
}

load_files() {
	serve_file "$1" 80
	there "${wrk[@]}" -c 64 "http://$guest/file"
}

# load_https VERSION [kernel]
load_https() {
	[ -z "${2:-}" ] || modprobe -a tls gcm aesni_intel
	serve_https 1000000 "ssl_protocols $1; ${2:+ssl_conf_command Options KTLS;}"
	there "${wrk[@]}" -c 16 "https://$guest/file"
}

load_handshakes() {
	serve_https 1000 "ssl_protocols TLSv1.2 TLSv1.3; ssl_session_tickets off; ssl_session_cache off;"
	there "${wrk[@]}" -c 16 -H 'Connection: close' "https://$guest/file"
}

# Each client reads at a steady rate, so its receive window stays full. The rate is in real time, and
# must be slow even beside a guest that a busy machine has slowed down.
load_slow_peers() {
	serve_https 20000000 "ssl_protocols TLSv1.2;"
	for _ in {1..4}; do
		there curl -sk --noproxy '*' --limit-rate 250K "https://$guest/file?[1-100]"
	done
}

# haproxy_config MODE LISTEN BACKEND
# With a low maxconn, haproxy saves file descriptors by closing each connection to the backend.
haproxy_config() {
	printf '%s\n' global 'maxconn 1000' 'listen proxy' "mode $1" "bind $2" "server backend $3" \
		'timeout connect 15m' 'timeout client 15m' 'timeout server 15m'
}

# The guest is the proxy. The clients and the web server are both outside.
load_haproxy() {
	mkdir -p "$out/backend"
	head -c 16000 /dev/zero >"$out/backend/file"
	nginx_config "$out/backend" "listen $outside:8080;" >"$out/backend/nginx.conf"
	there nginx -e "$out/backend/log" -c "$out/backend/nginx.conf"
	haproxy_config http "$guest:80" $outside:8080 >/run/haproxy.cfg
	here haproxy -db -f /run/haproxy.cfg
	listening 80
	there "${wrk[@]}" -c 64 "http://$guest/file"
}

load_redis() {
	here redis-server --bind "$guest" --protected-mode no --save '' --dir /run
	listening 6379
	there redis-benchmark -h "$guest" -t set -d 100 -r 10000 -c 25 -n 1000000000
	there redis-benchmark -h "$guest" -t get -r 10000 -c 25 -n 1000000000
}

# The table is larger than the shared buffers, so the server reads files as well as sending replies.
load_postgresql() {
	local programs=usr/lib/postgresql/15/bin data=/run/postgresql/data
	local as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups env -C / LANG=C)
	local pgbench=("$servers/$programs/pgbench" -h "$guest" -U nobody)

	# PostgreSQL refuses to run as root, and another user may not be able to enter the cache.
	mkdir -p /run/servers
	mount --bind "$servers" /run/servers
	install -d -o nobody /run/postgresql
	"${as_nobody[@]}" /run/servers/$programs/initdb -A trust --no-sync $data >/dev/null
	echo "host all all $outside/32 trust" >>$data/pg_hba.conf
	here "${as_nobody[@]}" /run/servers/$programs/postgres -D $data -h "$guest" -B 4MB -F
	until grep -qs ready $data/postmaster.pid; do
		kill -0 $!
		sleep 0.1
	done
	peer "${pgbench[@]}" -i postgres >/run/pgbench.log || { cat /run/pgbench.log >&2 && return 1; }
	there "${pgbench[@]}" -S -M prepared -n -c 16 -T 900 postgres
}

# The kernel is both the target and the initiator. A relay outside sends every byte over the NIC.
load_nvme() {
	local disk

	haproxy_config tcp $outside:4420 "$guest:4420" >"$out/relay.cfg"
	there haproxy -db -f "$out/relay.cfg"
	disk=$(start-nvme tcp "$guest" $outside)
	dd if=/dev/zero of=/dev/ram1 bs=1M count=64 oflag=direct status=none
	for _ in {1..8}; do
		here bash -c "while dd if=$disk of=/dev/null bs=128k iflag=direct; do :; done"
	done
}

unload_nvme() {
	echo 1 >/sys/class/nvme/nvme0/delete_controller
}
