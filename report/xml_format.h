/* What the XML reader and writer agree on. */
#ifndef PSC_REPORT_XML_FORMAT_H
#define PSC_REPORT_XML_FORMAT_H

#define PSC_XML_PERISCOPE_NAMESPACE "http://www.lrr.in.tum.de/Periscope"
#define PSC_XML_NAMESPACE "urn:psc:report"

/* Readers refuse what they do not know, so every released change to the schemas raises it. */
#define PSC_XML_VERSION 2

/* XML has no way to hold most control characters, and editors move white space. So these, and a
 * space at either end, are written as in Office Open XML: "_x001B_". The caller frees the text. */
char *psc_xml_escape(const char *text);
char *psc_xml_unescape(const char *text);

#endif
