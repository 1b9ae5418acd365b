#include "handlers/soap/wsdl.h"

#include "base/text/escape.h"
#include "handlers/routes.h"
#include "handlers/soap/dataset.h"
#include "handlers/soap/protocol.h"
#include "handlers/wire/encode.h"

/* .NET's tools make a Guid only of this very type. */
#define GUID_NAMESPACE "http://microsoft.com/wsdl/types/"
#define HEX(count) "[0-9a-fA-F]{" #count "}"

struct description {
    struct buffer *out;
    struct arena *arena;
    const struct settings *settings;
    const char *service;
    ARRAY_OF(const struct operation *) operations;
    ARRAY_OF(const struct type *) named; /* types that elements refer to */
};

/* The prefix of each SOAP version's elements, and the end of its binding's name. */
static const char *const dialects[][2] = {{"soap", "Soap"}, {"soap12", "Soap12"}};

static const char *name_of(struct description *description, const struct type *type)
{
    if (type->shape == SHAPE_SCALAR && !type->choices)
        return type == &type_uuid
                   ? "guid:guid"
                   : arena_format(description->arena, "s:%s", dataset_schema_type(type));
    bool known = false;
    for (size_t i = 0; i < description->named.count; i++)
        known |= description->named.items[i] == type;
    if (!known)
        *ARENA_PUSH(description->arena, description->named) = type;
    return type->shape == SHAPE_LIST ? "tns:ArrayOfString"
                                     : arena_format(description->arena, "tns:%s", type->name);
}

/* What is a reference in .NET may be null, and is then left out. */
static bool may_be_absent(const struct type *type)
{
    if (type->shape != SHAPE_SCALAR || type->fields)
        return true;
    const char *schema_type = dataset_schema_type(type);
    return !type->choices && type != &type_uuid &&
           (strcmp(schema_type, "string") == 0 || strcmp(schema_type, "base64Binary") == 0);
}

static void write_element(struct description *description, const struct field *field)
{
    buffer_format(description->out, "<s:element minOccurs=\"%d\" maxOccurs=\"1\" name=\"%s\"",
                  !may_be_absent(field->type), field->name);
    if (field->type->read == dataset_read)
        buffer_add_text(description->out,
                        "><s:complexType><s:sequence><s:element ref=\"s:schema\"/><s:any/>"
                        "</s:sequence></s:complexType></s:element>");
    else
        buffer_format(description->out, " type=\"%s\"/>", name_of(description, field->type));
}

/* Two fields of one name are a result's number and its name, of which a setting chooses one. */
static void write_fields(struct description *description, const struct type *type)
{
    if (!type)
        return;
    buffer_add_text(description->out, "<s:sequence>");
    for (const struct field *field = type->fields; field->name; field++) {
        const bool paired = field[1].name && strcmp(field[1].name, field->name) == 0;
        write_element(description,
                      field + (paired && description->settings->terrarium.result_names));
        field += paired;
    }
    buffer_add_text(description->out, "</s:sequence>");
}

static void write_wrapper(struct description *description, const char *name, const char *suffix,
                          const struct type *type)
{
    buffer_format(description->out, "<s:element name=\"%s%s\"><s:complexType>", name, suffix);
    write_fields(description, type);
    buffer_add_text(description->out, "</s:complexType></s:element>\n");
}

static void write_named(struct description *description, const struct type *type)
{
    struct buffer *out = description->out;
    if (type->shape == SHAPE_LIST) {
        buffer_add_text(out, "<s:complexType name=\"ArrayOfString\"><s:sequence><s:element"
                             " minOccurs=\"0\" maxOccurs=\"unbounded\" name=\"string\" nillable="
                             "\"true\" type=\"s:string\"/></s:sequence></s:complexType>\n");
    } else if (type->shape == SHAPE_OBJECT) {
        buffer_format(out, "<s:complexType name=\"%s\">", type->name);
        write_fields(description, type);
        buffer_add_text(out, "</s:complexType>\n");
    } else {
        buffer_format(out, "<s:simpleType name=\"%s\"><s:restriction base=\"s:string\">",
                      type->name);
        for (const char *const *choice = type->choices; *choice; choice++)
            buffer_format(out, "<s:enumeration value=\"%s\"/>", *choice);
        buffer_add_text(out, "</s:restriction></s:simpleType>\n");
    }
}

static void write_types(struct description *description)
{
    buffer_add_text(
        description->out,
        "<wsdl:types>\n<s:schema elementFormDefault=\"qualified\" targetNamespace=\"" SOAP_NAMESPACE
        "\">\n<s:import namespace=\"" GUID_NAMESPACE "\"/>\n");
    for (size_t i = 0; i < description->operations.count; i++) {
        const struct operation *operation = description->operations.items[i];
        write_wrapper(description, operation->name, "", operation->input);
        write_wrapper(description, operation->name, "Response", operation->output);
    }
    for (size_t i = 0; i < description->named.count; i++)
        write_named(description, description->named.items[i]);
    static const char pattern[] = HEX(8) "-" HEX(4) "-" HEX(4) "-" HEX(4) "-" HEX(12);
    buffer_format(description->out,
                  "</s:schema>\n<s:schema elementFormDefault=\"qualified\" targetNamespace=\"%s\">"
                  "<s:simpleType name=\"guid\"><s:restriction base=\"s:string\"><s:pattern value="
                  "\"%s\"/></s:restriction></s:simpleType></s:schema>\n</wsdl:types>\n",
                  GUID_NAMESPACE, pattern);
}

static void write_interface(const struct description *description)
{
    struct buffer *out = description->out;
    for (size_t i = 0; i < 2 * description->operations.count; i++) {
        const char *name = description->operations.items[i / 2]->name;
        buffer_format(out,
                      "<wsdl:message name=\"%sSoap%s\"><wsdl:part name=\"parameters\""
                      " element=\"tns:%s%s\"/></wsdl:message>\n",
                      name, i % 2 ? "Out" : "In", name, i % 2 ? "Response" : "");
    }
    buffer_format(out, "<wsdl:portType name=\"%sSoap\">\n", description->service);
    for (size_t i = 0; i < description->operations.count; i++) {
        const char *name = description->operations.items[i]->name;
        buffer_format(out,
                      "<wsdl:operation name=\"%s\"><wsdl:input message=\"tns:%sSoapIn\"/>"
                      "<wsdl:output message=\"tns:%sSoapOut\"/></wsdl:operation>\n",
                      name, name, name);
    }
    buffer_add_text(out, "</wsdl:portType>\n");
}

static void write_binding(const struct description *description, const char *prefix,
                          const char *suffix)
{
    struct buffer *out = description->out;
    buffer_format(out,
                  "<wsdl:binding name=\"%s%s\" type=\"tns:%sSoap\">\n"
                  "<%s:binding transport=\"http://schemas.xmlsoap.org/soap/http\"/>\n",
                  description->service, suffix, description->service, prefix);
    for (size_t i = 0; i < description->operations.count; i++) {
        const char *name = description->operations.items[i]->name;
        buffer_format(out,
                      "<wsdl:operation name=\"%s\"><%s:operation soapAction=\"" SOAP_NAMESPACE
                      "%s\" style=\"document\"/><wsdl:input><%s:body use=\"literal\"/></wsdl:input>"
                      "<wsdl:output><%s:body use=\"literal\"/></wsdl:output></wsdl:operation>\n",
                      name, prefix, name, prefix, prefix);
    }
    buffer_add_text(out, "</wsdl:binding>\n");
}

static void write_service(const struct description *description, const char *location)
{
    struct buffer *out = description->out;
    buffer_format(out, "<wsdl:service name=\"%s\">\n", description->service);
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        buffer_format(out, "<wsdl:port name=\"%s%s\" binding=\"tns:%s%s\"><%s:address location=\"",
                      description->service, dialects[i][1], description->service, dialects[i][1],
                      dialects[i][0]);
        escape_markup(out, span_of(location));
        buffer_add_text(out, "\"/></wsdl:port>\n");
    }
    buffer_add_text(out, "</wsdl:service>\n");
}

struct problem wsdl_describe(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    const struct operation *own = call->operation;
    const struct settings *settings = app_settings(call->app);
    struct description description = {&call->request->reply.body, call->arena, settings, own->name};
    for (const struct route_group *group = route_groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++)
            if (soap_is_operation_at(row, own->path))
                *ARENA_PUSH(call->arena, description.operations) = row;

    buffer_add_text(description.out, XML_DECLARATION
                    "\n<wsdl:definitions xmlns:wsdl=\"http://schemas.xmlsoap.org/wsdl/\""
                    " xmlns:soap=\"http://schemas.xmlsoap.org/wsdl/soap/\""
                    " xmlns:soap12=\"http://schemas.xmlsoap.org/wsdl/soap12/\""
                    " xmlns:s=\"http://www.w3.org/2001/XMLSchema\" xmlns:guid=\"" GUID_NAMESPACE
                    "\" xmlns:tns=\"" SOAP_NAMESPACE "\" targetNamespace=\"" SOAP_NAMESPACE
                    "\">\n");
    write_types(&description);
    write_interface(&description);
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        write_binding(&description, dialects[i][0], dialects[i][1]);
    write_service(&description, arena_format(call->arena, "%s%s%s", call_public_url(call),
                                             settings->terrarium.root, own->path));
    buffer_add_text(description.out, "</wsdl:definitions>\n");
    return NO_PROBLEM;
}
