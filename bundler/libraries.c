#include "bundler/libraries.h"

#include <curl/curl.h>
#include <jansson.h>
#include <libxml/xmlmemory.h>
#include <locale.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <time.h>

#include "core/memory.h"
#include "core/text.h"

static void *allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

static void *resize(void *memory, size_t size)
{
    return memory_resize(memory, size, 1);
}

static char *duplicate(const char *text)
{
    return text_format("%s", text);
}

static void *openssl_resize(void *memory, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return resize(memory, size);
}

static void *openssl_allocate(size_t size, const char *file, int line)
{
    return openssl_resize(NULL, size, file, line);
}

static void openssl_free(void *memory, const char *file, int line)
{
    (void)file, (void)line;
    free(memory);
}

bool libraries_start(struct error *err)
{
    /* libarchive reads names through the locale and zip times through the zone; neither may change a bundle.
     */
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("TZ", "UTC0", 1);
    tzset();

    /* Left to themselves, these take a lack of memory for a bad URL or a damaged lock, or crash. */
    CRYPTO_set_mem_functions(openssl_allocate, openssl_resize, openssl_free);
    json_set_alloc_funcs(allocate, free);
    xmlMemSetup(free, allocate, resize, duplicate);
    CURLcode code =
        curl_global_init_mem(CURL_GLOBAL_DEFAULT, allocate, free, resize, duplicate, memory_alloc);
    return code == CURLE_OK || fail(err, "cannot start libcurl: %s", curl_easy_strerror(code));
}
