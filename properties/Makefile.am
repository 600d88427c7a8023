noinst_LIBRARIES += properties/libproperties.a
properties_libproperties_a_SOURCES = \
	properties/mpi.c properties/openmp.c properties/run.c properties/tables.h \
	properties/property.c properties/property.h
