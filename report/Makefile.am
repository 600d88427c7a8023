noinst_LIBRARIES += report/libreport.a
report_libreport_a_SOURCES = \
	report/axes.c report/axes.h \
	report/classes.c report/classes.h \
	report/csv.c report/csv.h \
	report/fields.c report/fields.h \
	report/gathered.c report/gathered.h \
	report/json.c report/json.h \
	report/kmeans.c report/kmeans.h \
	report/output.c report/output.h \
	report/page.c report/page.h \
	report/periscope.c report/periscope.h \
	report/phrase.c report/phrase.h \
	report/report.c report/report.h \
	report/scalar.c report/scalar.h \
	report/sort.c \
	report/text.c report/text.h \
	report/text_cause.c report/text_cause.h \
	report/text_classes.c report/text_classes.h \
	report/text_efficiency.c report/text_efficiency.h \
	report/text_finding.c report/text_finding.h \
	report/text_gain.c report/text_gain.h \
	report/text_view.c report/text_view.h \
	report/xml.h report/xml_read.c report/xml_write.c \
	report/xml_format.c report/xml_format.h \
	report/xml_tree.c report/xml_tree.h

report_libs = report/libreport.a properties/libproperties.a proto/libproto.a common/libcommon.a \
	$(GLIB_LIBS) $(XML_LIBS) $(JANSSON_LIBS) -lm

bin_PROGRAMS += bin/psc_report
bin_psc_report_SOURCES = report/main.c
bin_psc_report_LDADD = $(report_libs)

dist_man_MANS += report/psc_report.1
dist_pkgdata_DATA += report/psc_report.xsd report/psc_additions.xsd

if HAVE_CMOCKA
report_tests = tests/unit/classes tests/unit/report_sort tests/unit/report_text tests/unit/report_xml
check_PROGRAMS += $(report_tests)
TESTS += $(report_tests)
tests_unit_classes_LDADD = $(report_libs) $(CMOCKA_LIBS)
tests_unit_report_sort_LDADD = $(report_libs) $(CMOCKA_LIBS)
tests_unit_report_text_LDADD = $(report_libs) $(CMOCKA_LIBS)
tests_unit_report_xml_LDADD = $(report_libs) $(CMOCKA_LIBS)
tests_unit_report_xml_CPPFLAGS = $(AM_CPPFLAGS) -DSCHEMA='"$(abs_srcdir)/report/psc_report.xsd"'
EXTRA_DIST += tests/unit/random_report.h
endif
