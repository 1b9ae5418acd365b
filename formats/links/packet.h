/* The packets of the link protocol, which docs/link-protocol.md describes.
 *
 * Every packet is a byte for its kind, the fixed fields of that kind, and for some kinds a rest of
 * any length. Packets nest: a datagram holds an encrypted message, a message may hold a datagram to
 * relay or a piece of a link's stream, and the stream is a row of frames. One struct stands for all
 * kinds. Any thread may call. */
#pragma once

#include "base/types/address.h"
#include "base/types/public_key.h"

/* Sent: never renumber. The comments name the fields in their order. */
enum packet_kind {
    /* Messages between a peer and the server. */
    PACKET_PING = 0x01,  /* number */
    PACKET_PONG,         /* number, endpoint, code, size */
    PACKET_CHALLENGE,    /* number */
    PACKET_RESPONSE,     /* number */
    PACKET_CONNECT,      /* handle, rest */
    PACKET_INTRODUCTION, /* handle, pass, key, endpoint, rest */
    PACKET_REFUSAL,      /* handle, pass, code */
    PACKET_RELAY,        /* handle, pass, rest */
    PACKET_END,

    /* Messages between two peers. */
    PACKET_PROBE = 0x20, /* number */
    PACKET_ECHO,         /* number */
    PACKET_ADDRESSES,    /* code, rest */
    PACKET_SCTP,         /* rest */
    PACKET_UNRELIABLE,   /* rest */
    PACKET_GOODBYE,      /* code */

    /* Frames of a link's stream. */
    PACKET_MESSAGE = 0x40, /* rest */
    PACKET_OFFER,          /* number, hash, size, rest */
    PACKET_NEED_CODE,      /* number */
    PACKET_CODE,           /* number, rest */
    PACKET_READY,          /* number */
    PACKET_STATE,          /* number, rest */
    PACKET_SAVED,          /* number */
    PACKET_REFUSED,        /* number */
    PACKET_CANCEL,         /* number */

    /* Datagrams. A STUN message starts with a byte below 0x40. */
    PACKET_HELLO = 0x80, /* handle, number, rest */
    PACKET_WELCOME,      /* number, rest */
    PACKET_SESSION_DATA, /* index, number, rest */
    PACKET_LINK_DATA,    /* index, number, rest */
    PACKET_ACCEPT,       /* rest */
    PACKET_DECLINE,      /* code */
    PACKET_FORWARD,      /* index, number, rest */

    PACKET_KINDS,
};

/* The code of a PACKET_REFUSAL. */
enum refusal {
    REFUSAL_STRANGER = 1, /* the peer is neither a contact nor a listed server */
    REFUSAL_ABSENT,       /* it has no session */
    REFUSAL_STARTING,     /* it has none yet, since the server has only just started */
    REFUSAL_STALE,        /* it has a new key, so the pass is void */
    REFUSAL_ELSEWHERE,    /* its session is with the server whose number stands in the pass */
};

/* The code of a PACKET_GOODBYE or a PACKET_DECLINE. */
enum goodbye {
    GOODBYE_CLOSED = 1,
    GOODBYE_FULL,
    GOODBYE_CUT_OFF,
};

enum {
    MAX_DATAGRAM_BYTES = 1200,
    MAX_PACKET_HEAD_BYTES = 67, /* the kind and the fixed fields */
    ENDPOINT_BYTES = 18,
    PACKET_HASH_BYTES = 32,
};

struct packet {
    enum packet_kind kind;
    uint8_t code;
    uint32_t index;
    uint32_t size;
    uint64_t handle;
    uint64_t pass;
    uint64_t number;
    struct endpoint endpoint;
    union {
        struct public_key key;
        uint8_t hash[PACKET_HASH_BYTES];
    };
    struct span rest;
};

/* Returns false for an unknown kind, and for bytes that are too few or too many for their kind. The
 * packet's `rest` points into `bytes`. */
bool packet_read(struct span bytes, struct packet *packet);

/* Writes the kind and the fixed fields, and returns their length. */
size_t packet_write_head(const struct packet *packet, uint8_t *out);

/* Writes the whole packet, and returns it. `out` must have room for it. */
struct span packet_write(const struct packet *packet, uint8_t *out);

/* These read and write ENDPOINT_BYTES. */
struct endpoint packet_read_endpoint(const uint8_t *bytes);
void packet_write_endpoint(const struct endpoint *endpoint, uint8_t *out);
