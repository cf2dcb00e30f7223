# SPDX-License-Identifier: GPL-2.0-only
#
# perl strict-jq.pl PROGRAM
# In jq a misspelt key reads as null, and null is less than every number, so a wrong check can pass.
# This rewrites each path in the program, such as .rows[0].name, into calls of the functions in
# strict.jq. A path on the left of "//" is left alone, because it is meant to be optional.
use strict;
use warnings;

my $string = qr/"(?:[^"\\]|\\.)*"/;
my $key = qr/\.(?:[A-Za-z_]\w*|$string)/;
my $index = qr/\[-?\d*\]/;
my $path = qr/(?:\$\w+|(?<![\w\])])(?:\.$index|$key))(?:$key|$index)*/;

sub checked {
	my ($text, $next) = @_;
	my @steps = $text =~ /\$\w+|$key|$index/g;

	return $text if $next eq '//' || $text =~ /^\$\w+$/;
	for (@steps) {
		s/^\.(\w+)$/member("$1")/ or s/^\.(".*")$/member($1)/ or s/^\[(.+)\]$/element($1)/
			or s/^\[\]$/.[]/;
	}
	push @steps, 'not_null' if $next ne '==';
	return '(' . join(' | ', @steps) . ')';
}

print $ARGV[0] =~ s/($string)|($path)(?=\s*(==|\/\/|))/$1 \/\/ checked($2, $3)/ger;
