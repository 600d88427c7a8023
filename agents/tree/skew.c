#include "agents/tree/skew.h"

#include "common/clock.h"

#include <math.h>

/* Quartz clocks agree to within this. It stands in for the drift until that is measured better. */
static const double largest_drift = 200e-6;

void psc_skew_add(struct psc_skew *skew, int64_t time, struct psc_time_shift shift, bool new_burst)
{
    new_burst |= skew->bursts == 0;
    skew->bursts += new_burst;
    struct psc_skew_reading *best = &skew->best[(skew->bursts - 1) % PSC_SKEW_BURSTS];
    if (new_burst || shift.error <= best->shift.error)
        *best = (struct psc_skew_reading){time, shift};
}

/* A line through the readings by least squares, each weighted by how sure it is. */
struct psc_time_shift psc_skew_at(const struct psc_skew *skew, int64_t time)
{
    const struct psc_skew_reading *latest = &skew->best[(skew->bursts - 1) % PSC_SKEW_BURSTS];
    unsigned count = skew->bursts < PSC_SKEW_BURSTS ? skew->bursts : PSC_SKEW_BURSTS;
    double weights = 0;
    double mean_age = 0;
    double mean_offset = 0;
    double mean_error = 0;
    double spread = 1 / (largest_drift * largest_drift);
    double covariance = 0;

    if (latest->shift.error == 0)
        return latest->shift;
    for (int pass = 0; pass < 2; pass++) {
        for (const struct psc_skew_reading *each = skew->best; each < skew->best + count; each++) {
            double error = (double)each->shift.error + 1;
            double weight = 1 / (error * error);
            double age = (double)(time - each->time);
            double offset = (double)(each->shift.offset - latest->shift.offset);
            if (pass == 0) {
                weights += weight;
                mean_age += (age - mean_age) * weight / weights;
                mean_offset += (offset - mean_offset) * weight / weights;
                mean_error += (error - mean_error) * weight / weights;
            } else {
                spread += weight * (age - mean_age) * (age - mean_age);
                covariance += weight * (age - mean_age) * (offset - mean_offset);
            }
        }
    }
    /* A route that is slower one way biases every reading alike, so their error does not average
     * out. */
    double offset = mean_offset - mean_age * covariance / spread;
    double error = mean_error + fabs(mean_age) / sqrt(spread);
    return (struct psc_time_shift){
        psc_sane_time(latest->shift.offset + psc_sane_time(llround(offset))),
        psc_sane_time(llround(error))};
}
