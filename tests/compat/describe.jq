# SPDX-License-Identifier: GPL-2.0-only
# Each public function turns a JSON document into lines of "SUBJECT ITEM" for expect_released.

# Every key, as KEY:TYPE. A null stands for unknown and has no type, so it gives the key alone.
def key_types($path):
	if type == "array" then
		.[] | key_types($path + "[]")
	elif type == "object" then
		to_entries[] | .key as $key | .value
		| "\($path) \($key | gsub(" "; "_"))\((values | ":" + type) // "")",
		  key_types("\($path).\($key)")
	else
		empty
	end;

# The strings that programs match on, wherever they occur.
def codes($kind):
	(.. | objects | to_entries[]
	 | select(.key | IN("verdict_code", "code", "limit_before", "limit_after", "standing", "needs",
		"basis", "source", "kind", "by", "event", "bytes_source", "part", "per", "swept",
		"transport", "wait", "design", "for"))
	 | select(.value | type == "string") | "\(.key) \(.value)"),
	((.offloads, .checks, .transports) | arrays[] | "name \(.name)");

def pick_keys($keys): with_entries(select(.key | IN($keys[])));

# What a stored file says. The catalogue's predictions and the warnings are free to improve.
def stored:
	pick_keys(["host", "end_time", "source", "interval_s", "watched_s", "cpus", "time_ns",
		"local_time_ns", "self_ns", "payload_bytes", "local_bytes", "calls", "call_sizes",
		"connections", "packets", "lost_events", "links", "hooks", "sampler", "calibration",
		"a_ns_per_byte", "o_ns_per_byte", "o_parts_ns_per_byte", "a_parts_ns_per_byte",
		"gamma", "sigma", "alpha", "beta", "offload_share", "benefit", "rdma_devices",
		"recording", "settings", "state_ns_per_byte", "peak_benefit", "band", "device"]);

def stored_row:
	pick_keys(["name", "kind", "pid", "cgroup", "quota_cpus", "payload_bytes", "a_ns_per_byte",
		"o_ns_per_byte"]);

# An element of a list is known by its name, so that the list can grow.
def flat_values($path):
	if type == "array" then
		to_entries[] | (.value.name // .key) as $name | .value | flat_values("\($path)[\($name)]")
	else
		to_entries[] | .key as $key | .value | values
		| if type == "object" or type == "array" then
			flat_values("\($path).\($key)")
		  else
			[$path, "\($key)=\(.)"] | map(gsub(" "; "_")) | join(" ")
		  end
	end;

def stored_values($case):
	if .lop then
		{ device, lop: (.lop | del(.series[].points[].fitted, .series[1:][].points)) } | flat_values($case)
	elif .rows then
		.rows | map(stored_row | .name += "/\(.pid // "")") | flat_values($case)
	elif $case | endswith("profile") then
		.offloads | map(select(.name | IN("profile", "rdma"))
			| pick_keys(["name", "offload_share", "added_share", "alpha", "beta"]))
		| flat_values($case)
	elif $case | startswith("stat") then
		.end_time as $time | pick_keys(["interval_s", "time_ns", "payload_bytes"])
		| flat_values("\($case)[\($time)]")
	else
		stored | del(.hooks[4:]) | flat_values($case)
	end;
