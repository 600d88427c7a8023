/* The exit statuses that are the frontend's own, as in env(1) and timeout(1). */
#ifndef PSC_FRONTEND_STATUS_H
#define PSC_FRONTEND_STATUS_H

enum psc_status {
    PSC_STATUS_TIME_LIMIT = 124,
    PSC_STATUS_TOOL_FAILED = 125,
    PSC_STATUS_CANNOT_RUN = 126,
    PSC_STATUS_NOT_FOUND = 127,
    PSC_STATUS_SIGNAL_BASE = 128,
};

#endif
