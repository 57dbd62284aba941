#include "bundler/fetch/client.h"

#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "core/os/folder.h"
#include "core/os/system.h"
#include "core/text.h"

enum {
    MAX_REDIRECTS = 20,
    RECEIVE_BUFFER_SIZE = 256 * 1024,
    POLL_MILLISECONDS = 20
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool number_setting(const char *name, double least, double most, double *number, struct error *err)
{
    const char *text = setting(name);
    if (!text)
        return true;
    char *end;
    *number = strtod(text, &end);
    if (*end || !(*number >= least && *number <= most))
        return fail(err, "%s must be a number from %g to %g, not '%s'", name, least, most, text);
    return true;
}

bool client_open(struct client *client, struct arena *arena, struct error *err)
{
    *client = (struct client){.arena = arena, .stall_seconds = 30, .retry_seconds = 0.5};
    double connections = 12;
    if (!number_setting("AIRPACK_CONNECTIONS", 1, CLIENT_MAX_CONNECTIONS, &connections, err) ||
        !number_setting("AIRPACK_STALL_SECONDS", 0.1, 86400, &client->stall_seconds, err) ||
        !number_setting("AIRPACK_RETRY_SECONDS", 0, 3600, &client->retry_seconds, err))
        return false;
    client->connections = (unsigned)connections;
    client->multi = memory_required(curl_multi_init());
    /* Servers limit the rate of each connection, so HTTP/2 must not put all files on one. */
    curl_multi_setopt(client->multi, CURLMOPT_PIPELINING, (long)CURLPIPE_NOTHING);
    return true;
}

void client_close(struct client *client)
{
    if (!client->multi)
        return;
    for (unsigned i = 0; i < client->running_count; i++) {
        curl_multi_remove_handle(client->multi, client->running[i]->easy);
        curl_easy_cleanup(client->running[i]->easy);
    }
    curl_multi_cleanup(client->multi);
    *client = (struct client){0};
}

static size_t on_header(char *bytes, size_t one, size_t size, void *context)
{
    struct request *request = context;
    request->last_heard = system_seconds();
    reply_read_header(&request->reply, request->client->arena, bytes, one * size);
    return size;
}

/* Completes the reply with what libcurl knows for every protocol. ftp starts where it is asked to, or fails.
 */
static void note_extent(struct request *request)
{
    struct reply *reply = &request->reply;
    curl_off_t length = -1;
    if (reply->status == 0 && request->range)
        reply->start = strtoull(request->range, NULL, 10);
    else if (reply->status != 206 &&
             curl_easy_getinfo(request->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length) == CURLE_OK &&
             length > 0)
        reply->total = (uint64_t)length;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context)
{
    struct request *request = context;
    /* An error page is read to its end only if short, which keeps the connection for the next file. */
    if (!reply_has_file(&request->reply)) {
        curl_off_t received = 0;
        curl_easy_getinfo(request->easy, CURLINFO_SIZE_DOWNLOAD_T, &received);
        return received < RECEIVE_BUFFER_SIZE ? size : 0;
    }
    note_extent(request);
    if (size > 0 && !request->receive(request, bytes, one * size))
        request->outcome = REQUEST_STOPPED;
    request->last_heard = system_seconds();
    return request->outcome == REQUEST_STOPPED ? 0 : size;
}

/* libcurl reads the proxy variables by itself, but these only the curl command does. */
static void apply_environment(CURL *easy)
{
    const char *bundle = setting("CURL_CA_BUNDLE") ? setting("CURL_CA_BUNDLE") : setting("SSL_CERT_FILE");
    const char *folder = setting("SSL_CERT_DIR"), *netrc = setting("NETRC");
    if (bundle) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, bundle);
    }
    if (folder) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, folder);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, folder);
    }
    if (netrc)
        curl_easy_setopt(easy, CURLOPT_NETRC_FILE, netrc);
}

static CURL *new_handle(struct request *request)
{
    CURL *easy = memory_required(curl_easy_init());
    curl_easy_setopt(easy, CURLOPT_PRIVATE, request);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, request);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, request);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, request->detail);
    curl_easy_setopt(easy, CURLOPT_RANGE, request->range);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_SIZE);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "airpack/" AIRPACK_VERSION);
    curl_easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    curl_easy_setopt(easy, CURLOPT_COOKIEFILE, ""); /* kept in memory, from one redirect to the next */
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    /* Some servers label a .tar.gz as a gzip-encoded .tar; its digest is that of the bytes as sent. */
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity");
    curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    request->headers = (struct curl_slist){.data = (char *)request->header};
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, request->header ? &request->headers : NULL);
    apply_environment(easy);
    return easy;
}

static void conclude(struct request *request, enum request_outcome outcome, const char *problem)
{
    request->outcome = outcome;
    request->problem = problem;
}

static const char *refusal(const struct request *request, struct arena *arena)
{
    const char *problem = url_problem(request->url);
    if (problem)
        return arena_format(arena, "not a URL: %s", problem);
    if (url_hides_query(request->url))
        return "the lock hides the query of this URL, and no URL of the manifest has it";
    if (url_has_scheme(request->url, "file") &&
        folder_exists(url_unescaped(arena, url_split(arena, request->url).path)))
        return "a folder, not a file";
    if (request->guarded && url_is_unprotected(request->url))
        return "refused: anyone on the way could alter an unpinned file over plain http or ftp; "
               "give its sha256, use https, or set `allow_http: true`";
    return NULL;
}

/* A request that gets a problem here is finished by the next client_work. */
static void send_request(struct request *request)
{
    struct client *client = request->client;
    request->reply = (struct reply){0};
    request->last_heard = system_seconds();
    const char *problem = refusal(request, client->arena);
    if (problem)
        conclude(request, REQUEST_FAILED, problem);
    else if (curl_easy_setopt(request->easy, CURLOPT_URL, url_encoded(client->arena, request->url)) !=
                 CURLE_OK ||
             curl_multi_add_handle(client->multi, request->easy) != CURLM_OK)
        conclude(request, REQUEST_FAILED, "libcurl does not take the request");
}

void client_start(struct client *client, struct request *request)
{
    request->client = client;
    request->easy = new_handle(request);
    client->running[client->running_count++] = request;
    send_request(request);
}

/* Followed here and not by libcurl, so that each step is judged before a connection is made. */
static void follow_redirect(struct request *request)
{
    struct arena *arena = request->client->arena;
    char *location = NULL;
    curl_easy_getinfo(request->easy, CURLINFO_REDIRECT_URL, &location);
    if (!location || url_problem(location) || url_has_scheme(location, "file")) {
        conclude(request, REQUEST_FAILED, "refused: a redirect to something other than https, http or ftp");
        return;
    }
    if (++request->redirects > MAX_REDIRECTS) {
        conclude(request, REQUEST_FAILED, "too many redirects");
        return;
    }
    bool downgrade = url_has_scheme(request->url, "https") && !url_has_scheme(location, "https");
    struct url_parts next = url_split(arena, location);
    if (!*next.login && text_equal(url_origin(arena, location), url_origin(arena, request->url)))
        next.login = url_split(arena, request->url).login;
    request->url = url_join(arena, &next);
    if (request->guarded && downgrade)
        conclude(request, REQUEST_FAILED,
                 "refused: an unpinned file may not leave https; give its sha256, or set `allow_http: true`");
    else
        send_request(request);
}

static enum request_outcome outcome_of(CURLcode code)
{
    switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        return REQUEST_UNREACHABLE;
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_FTP_CANT_GET_HOST:
        return REQUEST_BROKEN;
    case CURLE_RANGE_ERROR:
    case CURLE_BAD_DOWNLOAD_RESUME:
    case CURLE_FTP_COULDNT_USE_REST:
        return REQUEST_BAD_RANGE;
    default:
        return REQUEST_FAILED;
    }
}

/* libcurl's detailed text may quote a URL or a proxy with its password, so it serves only for TLS. */
static const char *describe_code(const struct request *request, CURLcode code)
{
    struct arena *arena = request->client->arena;
    long os_error = 0;
    curl_easy_getinfo(request->easy, CURLINFO_OS_ERRNO, &os_error);
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return arena_format(arena, "%s (to trust a private CA, name its file in CURL_CA_BUNDLE)",
                            request->detail);
    case CURLE_SSL_CACERT_BADFILE:
        return arena_format(arena, "%s (see CURL_CA_BUNDLE, SSL_CERT_FILE and SSL_CERT_DIR)",
                            request->detail);
    case CURLE_SSL_CONNECT_ERROR:
        return arena_format(arena, "TLS failed: %s", request->detail);
    case CURLE_COULDNT_RESOLVE_HOST:
        return "cannot resolve the host name";
    case CURLE_COULDNT_RESOLVE_PROXY:
        return "cannot resolve the proxy (see https_proxy, http_proxy and all_proxy)";
    case CURLE_COULDNT_CONNECT:
        return arena_format(arena, "cannot connect to the server or proxy%s%s", os_error ? ": " : "",
                            os_error ? strerror((int)os_error) : "");
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
        return "the connection broke off";
    case CURLE_FILE_COULDNT_READ_FILE:
        return "no such file, or it cannot be read";
    default:
        return curl_easy_strerror(code);
    }
}

/* Returns whether the request is over. */
static bool judge(struct request *request, CURLcode code)
{
    struct arena *arena = request->client->arena;
    const struct reply *reply = &request->reply;
    long tunnel_status = 0;
    curl_easy_getinfo(request->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    struct reply tunnel = {.status = (unsigned)tunnel_status};

    if (request->outcome == REQUEST_STOPPED)
        return true;
    if (code != CURLE_OK && tunnel.status >= 300) {
        conclude(request, reply_is_temporary(&tunnel) ? REQUEST_BROKEN : REQUEST_FAILED,
                 arena_format(arena, "the proxy answered %s", reply_describe(&tunnel, arena)));
    } else if (code == CURLE_OK && reply_is_redirect(reply)) {
        follow_redirect(request);
        return false;
    } else if (!reply_has_file(reply)) {
        enum request_outcome outcome = reply_is_temporary(reply) ? REQUEST_BROKEN : REQUEST_FAILED;
        conclude(request, reply->status == 416 ? REQUEST_BAD_RANGE : outcome, reply_describe(reply, arena));
    } else if (code != CURLE_OK) {
        conclude(request, outcome_of(code), describe_code(request, code));
    }
    return true;
}

static void finish(struct client *client, struct request *request)
{
    for (unsigned i = 0; i < client->running_count; i++)
        if (client->running[i] == request)
            client->running[i] = client->running[--client->running_count];
    curl_multi_remove_handle(client->multi, request->easy);
    curl_easy_cleanup(request->easy);
    /* Only the server is named: a signature may stand anywhere in the rest. */
    if (request->problem && request->redirects > 0)
        request->problem = arena_format(client->arena, "redirected to %s: %s",
                                        url_origin(client->arena, request->url), request->problem);
    request->finish(request);
}

static void check_for_stall(struct request *request, double now)
{
    struct client *client = request->client;
    if (request->problem || now - request->last_heard < client->stall_seconds)
        return;
    curl_off_t connected = 0;
    curl_easy_getinfo(request->easy, CURLINFO_PRETRANSFER_TIME_T, &connected);
    request->stalled = true;
    conclude(request, connected ? REQUEST_BROKEN : REQUEST_UNREACHABLE,
             arena_format(client->arena, "stalled: nothing came for %g s", client->stall_seconds));
}

bool client_work(struct client *client, struct error *err)
{
    /* Read first, so that the time that one request takes below is not held against the others. */
    double now = system_seconds();
    int count;
    bool idle = true;
    CURLMcode code = curl_multi_perform(client->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(client->multi, &count)); idle = false) {
        CURLcode result = message->data.result;
        char *context = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &context);
        struct request *request = (void *)context;
        curl_multi_remove_handle(client->multi, request->easy);
        if (judge(request, result))
            finish(client, request);
    }
    for (unsigned i = client->running_count; i-- > 0;) {
        check_for_stall(client->running[i], now);
        if (client->running[i]->problem) {
            finish(client, client->running[i]);
            idle = false;
        }
    }
    if (code == CURLM_OK && idle)
        code = curl_multi_poll(client->multi, NULL, 0, POLL_MILLISECONDS, NULL);
    return code == CURLM_OK || fail(err, "libcurl failed: %s", curl_multi_strerror(code));
}
