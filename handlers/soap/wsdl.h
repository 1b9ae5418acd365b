/* A service's description, made from the rows of the table that share its path. */
#pragma once

#include "handlers/core/operation.h"

/* The whole row that answers GET, with or without ?WSDL. */
#define SOAP_SERVICE(service, service_name) \
    { \
        .method = "GET", .path = (service), .name = (service_name), .protocol = &soap_protocol, \
        .run = wsdl_describe \
    }

struct problem wsdl_describe(struct call *call, const void *input, void *output);
