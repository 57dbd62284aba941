#include "bundler/source/packages/keyring.h"

#include <openssl/evp.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/process.h"
#include "core/path.h"

#define ARMOR_START "-----BEGIN PGP PUBLIC KEY BLOCK-----"

enum {
    MAX_KEY_SIZE = 16 << 20,

    KEY_ID_DIGITS = 16
};

/* gpgv reads no armor. Its headers hold a colon, and its checksum starts with "=". */
static bool add_unarmored(const char *armored, struct text *keyring)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text digits = {0};
    strings lines = strings_split(&arena, armored, "\r\n");
    bool inside = false;
    FOR_EACH (line, &lines) {
        if (inside && text_starts_with(*line, "-----END")) {
            unsigned char *bytes = arena_alloc(&arena, digits.size + 1, 1);
            int size = EVP_DecodeBlock(bytes, (const unsigned char *)text_string(&digits), (int)digits.size);
            if (size < 3)
                return false;
            size -= text_ends_with(digits.data, "==") + text_ends_with(digits.data, "=");
            text_add_bytes(keyring, bytes, (size_t)size);
            text_free(&digits);
            inside = false;
        } else if (inside && !strchr(*line, ':') && (**line != '=' || strlen(*line) < 5)) {
            text_add_bytes(&digits, *line, strcspn(*line, " \t"));
        }
        inside = inside || strstr(*line, ARMOR_START);
    }
    return !inside;
}

static bool starts_with_key_packet(const struct text *content)
{
    unsigned char tag = content->size ? (unsigned char)content->data[0] : 0;
    return tag == 0xc6 || (tag & 0xfc) == 0x98;
}

bool keyring_join(const struct source *source, bool need_armor, struct text *keyring, struct error *err)
{
    FOR_EACH (pin, &source->pins) {
        AUTO_TEXT struct text content = {0};
        if (!text_starts_with(pin->name, PACKAGES_KEYS_FOLDER))
            continue;
        if (!file_read_all(pin->path, MAX_KEY_SIZE, &content, err))
            return false;
        bool binary = starts_with_key_packet(&content);
        if (binary && need_armor)
            return fail(err, "%s is a binary key, which rpm cannot import. Give its ASCII form.", pin->name);
        if (binary)
            text_add_bytes(keyring, content.data, content.size);
        else if (!strstr(text_string(&content), ARMOR_START) || !add_unarmored(content.data, keyring))
            return fail(err, "%s is not an OpenPGP public key. Check its URL.", pin->name);
    }
    return true;
}

bool keyring_load(struct resolver *resolver, bool need_armor, struct error *err)
{
    struct source *source = resolver->source;
    pin_selection wanted = {0};
    FOR_EACH_VALUE (key, value_get(source->spec, "keys")) {
        struct pin *pin = source_add_pin(
            source, arena_format(resolver->arena, PACKAGES_KEYS_FOLDER "key-%zu", source->pins.count + 1));
        pin->urls = value_strings(resolver->arena, value_get(key, "url"));
        pin->pinned = digest_from_hex(value_text(key, "sha256"), &pin->sha256);
        /* Asking for another package must not swap a key that is already trusted. */
        FOR_EACH_VALUE (file, pin->pinned ? NULL : value_get(source->locked, "files"))
            if (value_lists(value_get(file, "urls"), url_public(resolver->arena, pin->urls.items[0])))
                pin->pinned = digest_from_hex(value_text(file, "sha256"), &pin->sha256);
    }
    FOR_EACH (pin, &source->pins)
        vector_push(resolver->arena, &wanted, pin);
    AUTO_TEXT struct text keyring = {0};
    if (!wanted.count)
        return true;
    resolver->keyring = store_scratch_path(&resolver->build->store, "keyring");
    return fetch_pins(&resolver->build->fetcher, wanted.items, wanted.count, err) &&
           keyring_join(source, need_armor, &keyring, err) &&
           file_replace(resolver->keyring, keyring.data, keyring.size, 0600, err);
}

static const char *status_line(const struct process *gpgv, const char *word)
{
    AUTO_FREE char *start = text_format("\n[GNUPG:] %s ", word);
    const char *line = strstr(text_string(&gpgv->output), start);
    return line ? line + strlen(start) : NULL;
}

/* The exit code does not serve: Debian signs with several keys, of which one is enough. A key that has
 * expired since still vouches for an archived release. */
static bool run_gpgv(const struct resolver *resolver, const char *const arguments[3], struct error *err)
{
    if (!resolver->keyring)
        return fail(err, "the artifact has no keys");
    AUTO_FREE char *home = path_folder(resolver->keyring);
    AUTO_PROCESS struct process gpgv = {.argv =
                                            (const char *[]){"gpgv", "--homedir", home, "--status-fd", "1",
                                                             "--keyring", path_name(resolver->keyring),
                                                             arguments[0], arguments[1], arguments[2], NULL}};
    if (!process_run(&gpgv, err))
        return fail_hint(err, "Signatures are checked with gpgv, a part of GnuPG. Install it.");
    if (status_line(&gpgv, "BADSIG"))
        return fail_as(err, STATUS_DAMAGED, "its signature does not match its content");
    if (status_line(&gpgv, "ERROR proc_pkt.plaintext"))
        return fail_as(err, STATUS_DAMAGED, "it holds more than one signed text");
    if (status_line(&gpgv, "REVKEYSIG"))
        return fail_as(err, STATUS_DAMAGED, "the key that signed it has been revoked");
    if (status_line(&gpgv, "VALIDSIG"))
        return true;
    const char *unknown = status_line(&gpgv, "NO_PUBKEY");
    if (unknown)
        return fail_as(err, STATUS_DAMAGED, "it is signed with key %.*s, which is not among `keys`",
                       KEY_ID_DIGITS, unknown);
    return fail_as(err, STATUS_DAMAGED, "it has no signature that can be checked:\n%s",
                   text_string(&gpgv.errors));
}

bool keyring_verify(const struct resolver *resolver, const char *signature, const char *data,
                    struct error *err)
{
    return run_gpgv(resolver, (const char *[]){"--", signature, data}, err);
}

bool keyring_verify_inline(const struct resolver *resolver, const char *file, const char **text,
                           struct error *err)
{
    *text = store_scratch_path(&resolver->build->store, "verified");
    AUTO_FREE char *output = text_format("--output=%s", *text);
    return run_gpgv(resolver, (const char *[]){output, "--", file}, err);
}
