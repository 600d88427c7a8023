#include "agents/net/contact.h"

#include "common/error.h"
#include "proto/join.h"

#include <event2/util.h>
#include <inttypes.h>

char *psc_unique_name(void)
{
    uint64_t random[2];

    evutil_secure_rng_get_bytes(random, sizeof random);
    return g_strdup_printf("psc-%016" PRIx64 "%016" PRIx64, random[0], random[1]);
}

Psc__Endpoint *psc_endpoint_create(const char *name, char *const *addresses, size_t count)
{
    Psc__Endpoint *endpoint = g_new(Psc__Endpoint, 1);

    psc__endpoint__init(endpoint);
    endpoint->name = g_strdup(name);
    endpoint->addresses = g_new0(char *, count + 1);
    for (; endpoint->n_addresses < count; endpoint->n_addresses++)
        endpoint->addresses[endpoint->n_addresses] = g_strdup(addresses[endpoint->n_addresses]);
    return endpoint;
}

Psc__Endpoint *psc_endpoint_copy(const Psc__Endpoint *endpoint)
{
    return psc_endpoint_create(endpoint->name, endpoint->addresses, endpoint->n_addresses);
}

void psc_endpoint_destroy(Psc__Endpoint *endpoint)
{
    if (!endpoint)
        return;
    g_free(endpoint->name);
    g_strfreev(endpoint->addresses);
    g_free(endpoint);
}

struct psc_contact *psc_contact_create(struct psc_wishes wishes, int max_cluster, bool with_key)
{
    struct psc_contact *contact = g_new0(struct psc_contact, 1);
    g_autofree char *root_name = psc_unique_name();

    contact->door = psc_unique_name();
    contact->wishes = wishes;
    contact->max_cluster = max_cluster;
    contact->root = psc_endpoint_create(root_name, NULL, 0);
    contact->has_key = with_key;
    evutil_secure_rng_get_bytes(contact->key, sizeof contact->key);
    return contact;
}

struct psc_contact *psc_contact_from_environment(GError **error)
{
    const char *run = g_getenv(PSC_RUN_VARIABLE);
    const char *key = g_getenv(PSC_KEY_VARIABLE);
    g_auto(GStrv) words = g_strsplit(run ? run : "", ",", -1);
    gsize key_size = 0;
    g_autofree guchar *key_bytes = key ? g_base64_decode(key, &key_size) : NULL;
    gint64 max_cluster = 0;

    if (g_strv_length(words) < 5 || (key && key_size != PSC_KEY_BYTES) ||
        !g_ascii_string_to_signed(words[3], 10, 0, G_MAXINT, &max_cluster, NULL)) {
        psc_fail(error, "not started by psc_frontend");
        return NULL;
    }
    struct psc_contact *contact = g_new0(struct psc_contact, 1);
    contact->door = g_strdup(words[0]);
    contact->max_cluster = (int)max_cluster;
    contact->root = psc_endpoint_create(words[4], words + 5, g_strv_length(words) - 5);
    contact->has_key = key;
    if (key)
        memcpy(contact->key, key_bytes, PSC_KEY_BYTES);
    return contact;
}

void psc_contact_destroy(struct psc_contact *contact)
{
    if (!contact)
        return;
    g_free(contact->door);
    psc_endpoint_destroy(contact->root);
    g_free(contact);
}

char **psc_contact_export(const struct psc_contact *contact, char **environment)
{
    g_autoptr(GString) run = g_string_new(NULL);
    g_autofree char *key = g_base64_encode(contact->key, sizeof contact->key);

    g_string_printf(run, "%s,%d,%d,%d,%s", contact->door, contact->wishes.openmp,
                    contact->wishes.delay, contact->max_cluster, contact->root->name);
    for (size_t i = 0; i < contact->root->n_addresses; i++)
        g_string_append_printf(run, ",%s", contact->root->addresses[i]);
    environment = g_environ_setenv(environment, PSC_RUN_VARIABLE, run->str, true);
    return contact->has_key ? g_environ_setenv(environment, PSC_KEY_VARIABLE, key, true)
                            : g_environ_unsetenv(environment, PSC_KEY_VARIABLE);
}
