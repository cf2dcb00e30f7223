# SPDX-License-Identifier: GPL-2.0-only
# The functions that conditions of expect_json may use, and those that strict-jq.pl inserts.

def member($key): if type == "object" and has($key) then .[$key] else error("no key \($key)") end;
def element($i):
	if type == "array" and $i < length and -$i <= length then .[$i] else error("no element \($i)") end;
def not_null: if . == null then error("a value is null") else . end;

# Unlike jq's own, this does not hold for an empty list.
def all(items; condition):
	[items | condition] | if length == 0 then error("all() has no items") else all end;

def near($wanted; $tolerance): (. / $wanted - 1) | fabs < $tolerance;
def warns($code): any(member("warnings")[]; .code == $code);
