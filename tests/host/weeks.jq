# SPDX-License-Identifier: GPL-2.0-only
# Judges each host of a fleet's report against $truth, which has what fake-week printed.
# Prints "FILE agrees", "FILE excused REASON" or "FILE wrong REASON".

def cpu_load: (.a - .job + .o) / .cpus;
def link_load: .bytes * 8 / .speed;

# The setup that carried the most bytes, near the peak load of whichever resource could be the limit.
def busy:
	map(select(.changing | not)) | group_by([.cpus, .speed, .tso]) | max_by(map(.bytes) | add)
	| (map(cpu_load) | sort | .[-5]) as $cpu | (map(link_load) | sort | .[-5]) as $link
	| map(select(($cpu > 0.8 * $link and cpu_load >= 0.8 * $cpu)
		or ($link > 0.8 * $cpu and link_load >= 0.8 * $link)));

# One interval's ratios, by the model's own definitions.
def ratios($background):
	((.a - $background) / .o) as $gamma | (link_load * (.cpus - $background) / .o) as $sigma
	| { gamma: $gamma, sigma: $sigma, peak: (([$gamma + 1, $sigma] | max) / ([$gamma, $sigma] | max)) };

def within($values): . != null and . >= ($values | min) * 0.999 and . <= ($values | max) * 1.001;
def close_to($value): (. - $value | fabs) <= 0.01 * $value;
def cpus($cost): (.[$cost] // 0) * .payload_bytes_per_s / 1e9;

($truth | add) as $all | .hosts[] | (.recording.file | ltrimstr("./")) as $file
| ($all[$file] | busy) as $busy | [.warnings[].code] as $warnings
# Background work is no excuse: it must be announced, and the rest must agree with the truth.
| (.recording.background_cpus.a // 0) as $background
| ($busy | map(ratios($background))) as $own
| ([.rows[].time_ns.app] | add / 1e9) as $rows_a | ([.rows[] | cpus("o_ns_per_byte")] | add) as $rows_o
| [if .gamma | within($own | map(.gamma)) then empty else "gamma" end,
   if .sigma | within($own | map(.sigma)) then empty else "sigma" end,
   if .benefit + 1 | within($own | map(.peak)) then empty else "benefit" end] as $outside
| (cpus("a_ns_per_byte") + $background) as $host_a
| "\($file) " +
  if $background > 1.01 * $busy[0].job then "wrong background"
  elif (cpus("o_ns_per_byte") | close_to($rows_o)) and ($rows_a / .watched_s | close_to($host_a)) | not
	then "wrong rows"
  elif $outside == [] then
	if $background > 0 and ($warnings | index("background") | not) then "wrong silence" else "agrees" end
  elif $warnings | any(IN("mixed_intervals", "few_intervals")) then "excused \($outside)"
  else "wrong \($outside)"
  end
