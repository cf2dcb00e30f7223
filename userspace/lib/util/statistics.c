// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdbool.h>

#include "util/statistics.h"

/* More than this is a count that was too small to subtract from. */
#define MAX_DEGREES 1000000

/* The probability between -t and t, where t = sqrt(degrees) * tan(angle). It is a finite series. */
static double student_probability(double angle, size_t degrees)
{
	bool odd = degrees % 2;
	double term = odd ? cos(angle) : 1, sum = 0;

	for (size_t power = odd; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= pow(cos(angle), 2) * (double)(power + 1) / (double)(power + 2);
	}
	return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_quantile(double confidence, size_t degrees)
{
	double low = 0, high = M_PI_2;

	if (!degrees || degrees > MAX_DEGREES)
		return NAN;
	for (int step = 0; step < 32; step++) {
		double middle = (low + high) / 2;

		*(student_probability(middle, degrees) < confidence ? &low : &high) = middle;
	}
	return sqrt((double)degrees) * tan(low);
}
