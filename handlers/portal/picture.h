/* The protocol of SVG pictures that other sites embed. It works like that of pages (page.h), but a
 * refusal is a picture too, because an <img> cannot show an error page. */
#pragma once

#include "handlers/portal/page.h"

extern const struct protocol picture_protocol;

/* The first members of a picture's operation. */
#define PICTURE(route, operation_name) \
    .method = "GET", .path = (route), .name = (operation_name), .protocol = &picture_protocol, \
    .on_worker = true
