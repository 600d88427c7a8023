noinst_LIBRARIES += report/libreport.a
report_libreport_a_SOURCES = \
	report/report.c report/report.h \
	report/sort.c \
	report/text.h \
	report/xml.h
