# libmicrohttpd does its TLS with GnuTLS, which the server also calls to replace a certificate.
SERVER_LIBS += $(shell pkg-config --libs gnutls)
