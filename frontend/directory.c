#include "frontend/directory.h"

#include "agents/net/contact.h"

struct holding {
    Psc__Endpoint *endpoint;
    GBytes *ranks;
};

struct psc_directory {
    uint32_t job_size;
    struct holding **by_rank;
    GHashTable *by_name;
};

static void destroy_holding(gpointer pointer)
{
    struct holding *holding = pointer;

    psc_endpoint_destroy(holding->endpoint);
    g_bytes_unref(holding->ranks);
    g_free(holding);
}

struct psc_directory *psc_directory_create(uint32_t job_size)
{
    struct psc_directory *directory = g_new(struct psc_directory, 1);

    *directory = (struct psc_directory){
        job_size, g_new0(struct holding *, job_size),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, destroy_holding)};
    return directory;
}

void psc_directory_destroy(struct psc_directory *directory)
{
    if (!directory)
        return;
    g_hash_table_unref(directory->by_name);
    g_free(directory->by_rank);
    g_free(directory);
}

void psc_directory_add(struct psc_directory *directory, const Psc__Claim *claim)
{
    struct holding *holding = g_hash_table_lookup(directory->by_name, claim->endpoint->name);
    g_autoptr(psc_rankset) ranks = psc_rankset_create();

    if (!holding) {
        holding = g_new0(struct holding, 1);
        holding->endpoint = psc_endpoint_copy(claim->endpoint);
        g_hash_table_insert(directory->by_name, holding->endpoint->name, holding);
    }
    g_bytes_unref(holding->ranks);
    holding->ranks = g_bytes_new(claim->ranks.data, claim->ranks.len);
    psc_rankset_add_encoded(ranks, claim->ranks.data, claim->ranks.len);
    for (int rank = -1;
         (rank = psc_rankset_next(ranks, rank)) >= 0 && (uint32_t)rank < directory->job_size;)
        directory->by_rank[rank] = holding;
}

void psc_directory_answer(const struct psc_directory *directory, const Psc__Locate *locate,
                          struct psc_branch *branch)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Psc__Claim claim = PSC__CLAIM__INIT;

    claim.path = locate->path;
    claim.n_path = locate->n_path;
    for (size_t i = 0; i < locate->n_ranks; i++) {
        struct holding *holding =
            locate->ranks[i] < directory->job_size ? directory->by_rank[locate->ranks[i]] : NULL;
        if (!holding || !g_hash_table_add(named, holding))
            continue;
        claim.endpoint = holding->endpoint;
        claim.ranks.data = (uint8_t *)g_bytes_get_data(holding->ranks, &claim.ranks.len);
        psc_branch_descend(branch, PSC_FRAME(CLAIM, claim, &claim));
    }
}
