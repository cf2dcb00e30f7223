// SPDX-License-Identifier: GPL-2.0-only
/*
 * Distributions strip their TLS libraries, so the functions that take the time have no names. But
 * only AES-GCM has AES rounds and carry-less multiplication, and only big numbers need MULX, ADCX
 * and ADOX. The code is searched and not disassembled, since other bytes rarely look like these.
 */
#include "collect/sampler/cipher_code.h"

#define LONGEST_OPCODE 5

/* The first byte of each way to encode these instructions, and the tables that their opcodes are in. */
enum {
	ESCAPE = 0x0f,
	VEX = 0xc4,
	EVEX = 0x62
};
enum {
	MAP_0F38 = 2,
	MAP_0F3A = 3
};

/* VEX and EVEX hold an instruction's prefix in two bits. */
enum {
	PREFIX_66 = 1,
	PREFIX_F2 = 3
};

enum {
	AESENC = 0xdc,
	AESDECLAST = 0xdf,
	PCLMULQDQ = 0x44,
	MULX_ADCX_ADOX = 0xf6
};

static bool is_cipher(unsigned int map, uint8_t opcode)
{
	return (map == MAP_0F38 && opcode >= AESENC && opcode <= AESDECLAST) ||
	       (map == MAP_0F3A && opcode == PCLMULQDQ);
}

static enum work_unit unit_of_instruction(const uint8_t *at)
{
	switch (at[0]) {
	case ESCAPE:
		if (at[1] == 0x38 && at[2] == MULX_ADCX_ADOX)
			return PER_CONNECTION;
		return (at[1] == 0x38 && is_cipher(MAP_0F38, at[2])) ||
				       (at[1] == 0x3a && is_cipher(MAP_0F3A, at[2])) ?
			       PER_BYTE :
			       PER_UNKNOWN;
	case VEX:
		if ((at[1] & 0x1f) == MAP_0F38 && (at[2] & 3) == PREFIX_F2 &&
		    at[3] == MULX_ADCX_ADOX)
			return PER_CONNECTION;
		return (at[2] & 3) == PREFIX_66 && is_cipher(at[1] & 0x1f, at[3]) ? PER_BYTE :
										    PER_UNKNOWN;
	case EVEX:
		return (at[2] & 3) == PREFIX_66 && is_cipher(at[1] & 0x0f, at[4]) ? PER_BYTE :
										    PER_UNKNOWN;
	default:
		return PER_UNKNOWN;
	}
}

enum work_unit classify_cipher_code(const uint8_t *code, size_t size)
{
	enum work_unit found = PER_UNKNOWN;

	for (size_t i = 0; i + LONGEST_OPCODE <= size; i++) {
		enum work_unit unit = unit_of_instruction(code + i);

		if (!unit)
			continue;
		if (found && unit != found)
			return PER_UNKNOWN;
		found = unit;
	}
	return found;
}
