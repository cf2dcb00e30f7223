// SPDX-License-Identifier: GPL-2.0-only
/* This program is its own sample of one that has TLS code linked in. */
#include "../tree.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "collect/sampler/libraries.h"
#include "collect/sampler/user_code.h"
#include "util/format.h"

static struct library_cache libraries;

static __attribute__((noinline)) int aesni_gcm_encrypt(int x)
{
	return 3 * x + 1;
}

static enum work_part part_in_self(const void *address)
{
	library_cache_free(&libraries);
	libraries.lookups_left = 1;
	libraries.symbols_ns_left = 1;
	return library_cache_classify(&libraries, "", (uint32_t)getpid(), (uintptr_t)address).part;
}

static void library_lookups_are_rate_limited(void **state)
{
	library_cache_free(&libraries);
	put(path_to("proc", "7", "maps"),
	    "1000-2000 r--p 00000000 fe:00 12   /usr/lib/libssl.so.3\n"
	    "2000-3000 r-xp 00001000 fe:00 12   /usr/lib/libssl.so.3\n"
	    "3000-4000 r-xp 00001000 fe:00 13   /a b/libz.so.1 (deleted)\n"
	    "4000-5000 r-xp 00001000 fe:00 14   /usr/lib/libzmq.so.5");
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x2000).part,
			 PART_OPAQUE_CODE);
	libraries.lookups_left = 1;
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x2000).part,
			 PART_TLS_LIBRARY);
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x3000).part,
			 PART_COMPRESSION);
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x4000).part,
			 PART_UNCLASSIFIED);
}

static void a_library_that_is_loaded_later_is_found(void **state)
{
	unsigned int found = 0;

	library_cache_free(&libraries);
	libraries.lookups_left = 100;
	put(path_to("proc", "7", "maps"), "1000-2000 r-xp 00000000 fe:00 12   /usr/lib/libc.so.6");
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x1000).part,
			 PART_UNCLASSIFIED);
	put(path_to("proc", "7", "maps"),
	    "2000-3000 r-xp 00001000 fe:00 12   /usr/lib/libssl.so.3");
	for (int i = 0; i < 1000; i++)
		found += library_cache_classify(&libraries, root, 7, 0x2000).part ==
			 PART_TLS_LIBRARY;
	assert_true(found > 990 && libraries.lookups_left > 90);
}

static void a_process_stays_known_until_it_can_be_read_again(void **state)
{
	library_cache_free(&libraries);
	libraries.lookups_left = 1;
	put(path_to("proc", "7", "maps"), "2000-3000 r-xp 00001000 fe:00 12   /lib/libssl.so.3");
	library_cache_classify(&libraries, root, 7, 0x2000);
	library_cache_expire_processes(&libraries);
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x2000).part,
			 PART_TLS_LIBRARY);
	libraries.lookups_left = 1;
	put(path_to("proc", "7", "maps"), "2000-3000 r-xp 00001000 fe:00 13   /lib/libz.so.1");
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x2000).part,
			 PART_COMPRESSION);
}

static void a_library_that_the_cache_has_no_room_for_may_be_anything(void **state)
{
	char maps[4096] = "";

	for (int i = 1; i <= MAX_CACHED_MAPPINGS; i++)
		APPEND(maps, "%x000-%x800 r-xp 00001000 fe:00 %d   /lib/libzstd-%d.so\n", i, i, i,
		       i);
	APPEND(maps, "f00000-f01000 r-xp 00001000 fe:00 99   /lib/libssl.so.3");
	put(path_to("proc", "7", "maps"), maps);
	library_cache_free(&libraries);
	libraries.lookups_left = 1;
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0xf00000).part,
			 PART_OPAQUE_CODE);
	assert_int_equal(library_cache_classify(&libraries, root, 7, 0x1000).part,
			 PART_COMPRESSION);
}

static void set_machine(const char *path, Elf64_Half machine)
{
	int fd = open(path, O_WRONLY);

	assert_int_equal(pwrite(fd, &machine, sizeof(machine), offsetof(Elf64_Ehdr, e_machine)),
			 sizeof(machine));
	close(fd);
}

/* Writes a library whose three blocks hold @code, mulx and nothing. Returns its line for a maps file. */
static struct sentence put_library(const char *path, const char *code)
{
	static const char mulx[] = "\xc4\x62\xfb\xf6\x06";
	char text[0x1000 + 1] = "";
	struct stat status;

	memset(text, '\x90', sizeof(text) - 1);
	*stpcpy(text + 0x410, code) = '\x90';
	*stpcpy(text + 0x610, mulx) = '\x90';
	put(path, text);
	set_machine(path, EM_X86_64);
	assert_int_equal(stat(path, &status), 0);
	return format_text("2400-3000 r-xp 00000400 fe:00 %ju   /lib/libcrypto.so.3",
			   (uintmax_t)status.st_ino);
}

static enum work_unit unit_at(uint64_t address)
{
	struct work work;

	library_cache_free(&libraries);
	libraries.lookups_left = 1;
	libraries.symbols_ns_left = NS_PER_S;
	work = library_cache_classify(&libraries, root, 5, address);
	assert_int_equal(work.part, PART_TLS_LIBRARY);
	return work.unit;
}

static void a_stripped_library_s_ciphers_are_told_from_its_arithmetic(void **state)
{
	static const char *const ciphers[] = {
		"\x66\x0f\x38\xdc\xd1",	    /* aesenc */
		"\x66\x44\x0f\x38\xde\xc1", /* aesdec */
		"\xc4\x42\x31\xdc\xcf",	    /* vaesenc */
		"\x62\xf2\x7d\x48\xdd\xc1", /* vaesenclast, on 512 bits */
		"\xc4\xe3\x41\x44\xeb\x10", /* vpclmulqdq */
	};
	char library[1024];

	snprintf(library, sizeof(library), "%s", path_to("lib", ".", "libcrypto.so.3"));
	for_each(code, ciphers, ARRAY_SIZE(ciphers)) {
		struct sentence maps = put_library(library, *code);

		put(path_to("proc", "5", "maps"), maps.text);
		assert_int_equal(unit_at(0x25ff), PER_BYTE);
		assert_int_equal(unit_at(0x2600), PER_CONNECTION);
		assert_int_equal(unit_at(0x2800), PER_UNKNOWN);
	}
	/* aesenc beside adcx. */
	put_library(library, "\x66\x0f\x38\xdc\xd1\x66\x4c\x0f\x38\xf6\xc0");
	assert_int_equal(unit_at(0x2400), PER_UNKNOWN);

	/* In another architecture's code, the same bytes mean nothing. */
	set_machine(library, EM_AARCH64);
	assert_int_equal(unit_at(0x2600), PER_UNKNOWN);
	set_machine(library, EM_X86_64);

	/* Another file has taken the library's name. */
	put(path_to("proc", "5", "maps"), "2400-3000 r-xp 00000400 fe:00 1   /lib/libcrypto.so.3");
	assert_int_equal(unit_at(0x2600), PER_UNKNOWN);
}

static void linked_tls_is_found_by_its_symbols(void **state)
{
	assert_int_equal(part_in_self(aesni_gcm_encrypt), PART_TLS_LIBRARY);
	assert_int_equal(part_in_self(part_in_self), PART_UNCLASSIFIED);
}

#ifdef __x86_64__
/* These are never called. */
static __attribute__((noinline)) void chacha20_poly1305_seal_avx2(void)
{
	__asm__ volatile("mulx %rax, %rax, %rax; nop; nop");
}

static __attribute__((noinline)) void bn_mulx4x_mont(void)
{
	__asm__ volatile("mulx %rax, %rax, %rdx; nop; nop");
}

static void poly1305_s_multiplications_are_not_handshakes(void **state)
{
	uint32_t pid = (uint32_t)getpid();

	assert_int_equal(part_in_self(chacha20_poly1305_seal_avx2), PART_TLS_LIBRARY);
	assert_int_equal(
		library_cache_classify(&libraries, "", pid, (uintptr_t)bn_mulx4x_mont).unit,
		PER_CONNECTION);
	assert_int_equal(
		library_cache_classify(&libraries, "", pid, (uintptr_t)chacha20_poly1305_seal_avx2)
			.unit,
		PER_UNKNOWN);
}
#endif

static void generated_code_may_be_anything(void **state)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(part_in_self(code), PART_OPAQUE_CODE);
	munmap(code, 4096);
}

static void a_program_without_symbols_may_hide_tls_unless_it_has_a_library(void **state)
{
	char program[1024], maps[4096];

	snprintf(program, sizeof(program), "%s", path_to("usr", "bin", "server"));
	put(program, "not ELF");
	library_cache_free(&libraries);
	libraries.lookups_left = 2;
	libraries.symbols_ns_left = NS_PER_S;

	snprintf(maps, sizeof(maps), "1000-2000 r-xp 00001000 fe:00 12   %s\n", program);
	put(path_to("proc", "8", "maps"), maps);
	assert_int_equal(symlink(program, path_to("proc", "8", "exe")), 0);
	assert_int_equal(library_cache_classify(&libraries, root, 8, 0x1000).part,
			 PART_OPAQUE_CODE);

	APPEND(maps, "2000-3000 r-xp 00001000 fe:00 13   /usr/lib/libssl.so.3");
	put(path_to("proc", "9", "maps"), maps);
	assert_int_equal(symlink(program, path_to("proc", "9", "exe")), 0);
	assert_int_equal(library_cache_classify(&libraries, root, 9, 0x1000).part,
			 PART_UNCLASSIFIED);
}

static void functions_are_known_in_each_language(void **state)
{
	static const char *const tls[] = {
		"crypto/tls.(*Conn).Write",
		"crypto/internal/fips140/aes/gcm.gcmAesEnc.abi0",
		"_ZN6rustls4conn16ConnectionCommon19process_new_packets17h0123456789abcdefE",
		"ring_core_0_17_8__aesni_gcm_encrypt",
		"aws_lc_0_21_1_aes_gcm_encrypt_avx512",
		"_ZN4bssl15tls_seal_recordEP6ssl_st",
		"_aesni_ctr32_ghash_6x",
		"Lsun/security/ssl/SSLEngineImpl:::wrap",
		"unroll8_eor3_aes_gcm_enc_128_kernel",
		"_ZNK4bssl14SSLAEADContext9SuffixLenEPmmm",
		"crypto/internal/fips140/edwards25519/field.feMul.abi0",
		"crypto/internal/edwards25519/field.feMul",
	};
	static const char *const others[] = {
		"",
		"main",
		"crypto/sha256.block",
		"tls_get_addr",
		"_ZN4core3fmt5write17h0123456789abcdefE",
		"ring_core_0_17_8_sha256_block_data_order_hw",
		"aws_lc_0_21_1_md5_block_asm_data_order",
	};

	for_each(name, tls, ARRAY_SIZE(tls))
		assert_int_equal(classify_user_function(*name), PART_TLS_LIBRARY);
	for_each(name, others, ARRAY_SIZE(others))
		assert_int_equal(classify_user_function(*name), PART_UNCLASSIFIED);
	assert_int_equal(classify_user_function("ZSTD_compressBlock_fast"), PART_COMPRESSION);
}

static bool has_symbols(int fd)
{
	struct program program;
	bool has;

	program_read(&program, fd);
	has = program.has_symbols;
	assert_in_range(program_classify(&program, 0x10000).part, 0, NR_PARTS - 1);
	program_free(&program);
	return has;
}

/* Sets each word of the ELF header, and of the last sections' headers, to extreme values. */
static void a_damaged_program_is_read_safely(void **state)
{
	static const uint32_t values[] = { 0, 0x7fffffff, 0xffffffff };
	int self = open("/proc/self/exe", O_RDONLY), fd = memfd_create("damaged", 0);
	unsigned int refused = 0;
	char buffer[65536];
	ssize_t size;
	off_t end;

	while ((size = read(self, buffer, sizeof(buffer))) > 0)
		assert_int_equal(write(fd, buffer, (size_t)size), size);
	end = lseek(fd, 0, SEEK_END);
	assert_true(has_symbols(fd));
	for (off_t i = -4 * (off_t)sizeof(Elf64_Shdr); i < (off_t)sizeof(Elf64_Ehdr); i += 4) {
		off_t at = i < 0 ? end + i : i;

		assert_int_equal(pread(fd, buffer, 4, at), 4);
		for_each(value, values, ARRAY_SIZE(values)) {
			assert_int_equal(pwrite(fd, value, 4, at), 4);
			refused += !has_symbols(fd);
		}
		assert_int_equal(pwrite(fd, buffer, 4, at), 4);
	}
	assert_true(refused > 20);
	assert_int_equal(ftruncate(fd, end / 2), 0);
	assert_false(has_symbols(fd));
	close(self);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(library_lookups_are_rate_limited),
		cmocka_unit_test(a_library_that_is_loaded_later_is_found),
		cmocka_unit_test(a_stripped_library_s_ciphers_are_told_from_its_arithmetic),
		cmocka_unit_test(linked_tls_is_found_by_its_symbols),
#ifdef __x86_64__
		cmocka_unit_test(poly1305_s_multiplications_are_not_handshakes),
#endif
		cmocka_unit_test(a_process_stays_known_until_it_can_be_read_again),
		cmocka_unit_test(a_library_that_the_cache_has_no_room_for_may_be_anything),
		cmocka_unit_test(generated_code_may_be_anything),
		cmocka_unit_test(a_program_without_symbols_may_hide_tls_unless_it_has_a_library),
		cmocka_unit_test(functions_are_known_in_each_language),
		cmocka_unit_test(a_damaged_program_is_read_safely),
	};

	return cmocka_run_group_tests(tests, make_root, remove_root);
}
