noinst_LIBRARIES += properties/libproperties.a
properties_libproperties_a_SOURCES = \
	properties/mpi.c \
	properties/property.c properties/property.h
