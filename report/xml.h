/* The report file: XML in the shape of Periscope 1.5, described in docs/report.md. */
#ifndef PSC_REPORT_XML_H
#define PSC_REPORT_XML_H

#include "report/report.h"

/* Writes beside the path and renames, so that a reader sees the old report or the new one, and a
 * failure leaves no file behind. A symbolic link is followed and kept. A target that is no regular
 * file, such as /dev/null or a pipe, is written to and never replaced. The error names the path. */
bool psc_report_save(const struct psc_report *report, const char *path, GError **error);

/* Reads a report of ours, or one of Periscope 1.5 or 2.x. Opens no other file.
 * The error reads "PATH:LINE: reason", or "PATH: reason" where there is no line. */
struct psc_report *psc_report_load(const char *path, GError **error);

#endif
