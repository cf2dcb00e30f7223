// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program may have a million symbols, so these are plain prefixes and not globs. Hashes and random
 * numbers are left out, because most of their use is not for TLS.
 */
#include <ctype.h>
#include <string.h>

#include "collect/sampler/user_code.h"

/* clang-format off */
static const char *const tls_prefixes[] = {
	/* OpenSSL, BoringSSL, LibreSSL, and the assembly that ring and AWS-LC take from them. */
	"SSL_", "ssl_", "ssl3_", "tls1_", "tls13_", "ossl_statem_", "ossl_gcm_", "ossl_x25519", "bssl::",
	"EVP_Cipher", "EVP_Encrypt", "EVP_Decrypt", "EVP_AEAD_", "CRYPTO_gcm128_", "AES_", "aes_",
	"aesni_", "aesv8_", "vpaes_", "bsaes_", "ossl_aes_", "gcm_", "ChaCha20_", "chacha20_", "poly1305_",
	"Poly1305_", "bn_", "BN_", "RSA_", "rsaz_", "ossl_rsaz_", "mulx4x_", "sqrx8x_", "mul4x_", "sqr8x_",
	"ecp_nistz256_", "x25519_", "curve25519_", "ring_core_", "GFp_", "aws_lc_",
	"unroll8_eor3_aes_gcm_",
	/* Other C libraries. */
	"mbedtls_", "wolfSSL_", "wc_Aes", "gnutls_", "nettle_gcm_", "nettle_aes", "s2n_", "ptls_",
	/* Go. */
	"crypto/tls.", "crypto/aes.", "crypto/cipher.", "crypto/rsa.", "crypto/ecdsa.", "crypto/ecdh.",
	"crypto/x509.", "crypto/elliptic.", "crypto/internal/nistec", "crypto/internal/bigmod",
	"crypto/internal/fips140/aes", "crypto/internal/fips140/nistec", "crypto/internal/fips140/bigmod",
	"crypto/internal/fips140/mlkem", "vendor/golang.org/x/crypto/", "gcmAes", "p256",
	"crypto/internal/edwards25519", "crypto/internal/fips140/edwards25519",
	/* Rust and Java, as profilers write them. */
	"rustls::", "ring::aead", "sun/security/ssl/", "sun.security.ssl.", "com/sun/crypto/provider/",
	"com.sun.crypto.provider.", NULL,
};

static const char *const compression_prefixes[] = {
	"deflate", "inflate", "longest_match", "ZSTD_", "HUF_", "FSE_", "LZ4_", "Brotli",
	"compress/flate.", "compress/gzip.", "github.com/klauspost/compress/", "miniz_oxide::", NULL,
};

/* The namespaces and crates, as they appear in mangled C++ and Rust names. */
static const char *const mangled_tls[] = {
	"N4bssl", "NK4bssl", "6rustls", "$rustls..", "4ring4aead", "9aws_lc_rs", NULL,
};
/* clang-format on */

static bool has_prefix(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (**prefixes == *name && !strncmp(name, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}

static bool is_mangled_tls(const char *name)
{
	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return false;
	for (const char *const *text = mangled_tls; *text; text++)
		if (strstr(name, *text))
			return true;
	return false;
}

/* ring and AWS-LC put their own prefix on every function, sha256_block_data_order() included. */
static bool is_hash(const char *name)
{
	return strstr(name, "_block_data_order") || strstr(name, "_block_asm_data_order");
}

bool is_poly1305_function(const char *name)
{
	return strcasestr(name, "poly1305");
}

enum work_part classify_user_function(const char *name)
{
	const char *bare = name + strspn(name, "_<");

	/* The JVM writes L before a class. */
	if (bare[0] == 'L' && islower((unsigned char)bare[1]) && strchr(bare, '/'))
		bare++;
	if (has_prefix(bare, tls_prefixes) || is_mangled_tls(name))
		return is_hash(name) ? PART_UNCLASSIFIED : PART_TLS_LIBRARY;
	return has_prefix(bare, compression_prefixes) ? PART_COMPRESSION : PART_UNCLASSIFIED;
}
