#include "agents/net/tls.h"

#include <event2/bufferevent_ssl.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <unistd.h>

static const char identity[] = "psc";
static int secret_index;

/* The secret is derived from the key and the listener's name. */
static unsigned copy_secret(SSL *connection, unsigned char *secret, unsigned capacity)
{
    if (capacity < PSC_KEY_BYTES)
        return 0;
    memcpy(secret, SSL_get_ex_data(connection, secret_index), PSC_KEY_BYTES);
    return PSC_KEY_BYTES;
}

static unsigned on_server_secret(SSL *connection, const char *who, unsigned char *secret,
                                 unsigned capacity)
{
    return g_strcmp0(who, identity) == 0 ? copy_secret(connection, secret, capacity) : 0;
}

static unsigned on_client_secret(SSL *connection, const char *hint, char *who,
                                 unsigned who_capacity, unsigned char *secret, unsigned capacity)
{
    (void)hint;
    g_strlcpy(who, identity, who_capacity);
    return copy_secret(connection, secret, capacity);
}

static void free_secret(void *connection, void *secret, CRYPTO_EX_DATA *data, int index,
                        long number, void *pointer)
{
    (void)connection, (void)data, (void)index, (void)number, (void)pointer;
    g_free(secret);
}

static SSL_CTX *shared_context(void)
{
    static SSL_CTX *context;

    if (context)
        return context;
    context = SSL_CTX_new(TLS_method());
    if (!context)
        return NULL;
    secret_index = SSL_get_ex_new_index(0, NULL, NULL, NULL, free_secret);
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
    SSL_CTX_set_num_tickets(context, 0);
    /* No authority is trusted, so a peer that offers a certificate in place of the key fails. */
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_psk_server_callback(context, on_server_secret);
    SSL_CTX_set_psk_client_callback(context, on_client_secret);
    return context;
}

static unsigned char *derive_secret(const struct psc_contact *contact, const char *name)
{
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, contact->key, sizeof contact->key);
    unsigned char *secret = g_malloc(PSC_KEY_BYTES);
    gsize size = PSC_KEY_BYTES;

    g_hmac_update(hmac, (const guchar *)name, -1);
    g_hmac_get_digest(hmac, secret, &size);
    return secret;
}

static struct bufferevent *wrap(struct event_base *base, const struct psc_contact *contact,
                                const char *name, int fd, enum bufferevent_ssl_state state)
{
    SSL_CTX *context = shared_context();
    SSL *connection = context ? SSL_new(context) : NULL;

    if (!connection) {
        close(fd);
        return NULL;
    }
    /* A server that verifies its peers takes a pre-shared key only within a named context. */
    if (state == BUFFEREVENT_SSL_ACCEPTING)
        SSL_set_session_id_context(connection, (const unsigned char *)identity, sizeof identity);
    SSL_set_ex_data(connection, secret_index, derive_secret(contact, name));
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return bufferevent_openssl_socket_new(base, fd, connection, state,
                                          BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
}

struct bufferevent *psc_tls_accept(struct event_base *base, const struct psc_contact *contact,
                                   const char *name, int fd)
{
    return wrap(base, contact, name, fd, BUFFEREVENT_SSL_ACCEPTING);
}

struct bufferevent *psc_tls_connect(struct event_base *base, const struct psc_contact *contact,
                                    const char *name, int fd)
{
    return wrap(base, contact, name, fd, BUFFEREVENT_SSL_CONNECTING);
}
