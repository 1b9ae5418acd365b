#include "handlers/soap/dataset.h"

#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"

#define MSDATA "xmlns:msdata=\"urn:schemas-microsoft-com:xml-msdata\""
#define GUID_COLUMN \
    " msdata:DataType=\"System.Guid, mscorlib, Version=4.0.0.0, Culture=neutral," \
    " PublicKeyToken=b77a5c561934e089\""

/* The rows of all tables stand side by side, each named after its table. */
static bool read_table(struct decoder *decoder, const struct field *table, const struct node *rows,
                       char *dataset)
{
    struct node *list = node_add(decoder->arena, NULL, NULL, NODE_LIST);
    NODE_EACH (row, rows)
        if (strcmp(row->name, table->name) == 0) {
            struct node *copy = node_add(decoder->arena, list, NULL, NODE_ELEMENT);
            copy->first = row->first;
            copy->text = span_of("");
        }
    return decoder_read(decoder, table->name, table->type, list, dataset + table->offset);
}

SCALAR_READER(dataset_read)
{
    const struct node *diffgram = node_find(node, "diffgram");
    if (!diffgram)
        return false;
    /* The current rows come first. `before` and `errors` may follow, or stand alone. */
    const struct node *rows = diffgram->first;
    if (!rows || strcmp(rows->name, "before") == 0 || strcmp(rows->name, "errors") == 0)
        return true;
    for (const struct field *table = type->fields; table->name; table++)
        if (!read_table(decoder, table, rows, value))
            return false;
    return true;
}

const char *dataset_schema_type(const struct type *type)
{
    if (type->format && strcmp(type->format, "date-time") == 0)
        return "dateTime";
    if (type->format && strcmp(type->format, "byte") == 0)
        return "base64Binary";
    if (strcmp(type->json_type, "integer") == 0)
        return type->max == UINT8_MAX ? "unsignedByte" : "int";
    return strcmp(type->json_type, "boolean") == 0 ? "boolean" : "string";
}

static void write_schema(struct buffer *out, const struct field *tables)
{
    buffer_add_text(out, "<xs:schema id=\"NewDataSet\" xmlns=\"\""
                         " xmlns:xs=\"http://www.w3.org/2001/XMLSchema\" " MSDATA ">"
                         "<xs:element name=\"NewDataSet\" msdata:IsDataSet=\"true\""
                         " msdata:UseCurrentLocale=\"true\"><xs:complexType>"
                         "<xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">");
    for (const struct field *table = tables; table->name; table++) {
        buffer_format(out, "<xs:element name=\"%s\"><xs:complexType><xs:sequence>", table->name);
        for (const struct field *column = table->type->item->fields; column->name; column++)
            buffer_format(out, "<xs:element name=\"%s\"%s type=\"xs:%s\" minOccurs=\"0\" />",
                          column->name, column->type == &type_uuid ? GUID_COLUMN : "",
                          dataset_schema_type(column->type));
        buffer_add_text(out, "</xs:sequence></xs:complexType></xs:element>");
    }
    buffer_add_text(out, "</xs:choice></xs:complexType></xs:element></xs:schema>");
}

SCALAR_WRITER(dataset_write)
{
    struct buffer *out = encoder->out;
    write_schema(out, type->fields);
    buffer_add_text(out, "<diffgr:diffgram " MSDATA
                         " xmlns:diffgr=\"urn:schemas-microsoft-com:xml-diffgram-v1\"");
    bool empty = true;
    for (const struct field *table = type->fields; table->name; table++) {
        struct array rows;
        memcpy(&rows, (const char *)value + table->offset, sizeof rows);
        for (size_t i = 0; i < rows.count; i++, empty = false) {
            buffer_format(out, "%s<%s diffgr:id=\"%s%zu\" msdata:rowOrder=\"%zu\">",
                          empty ? "><NewDataSet xmlns=\"\">" : "", table->name, table->name, i + 1,
                          i);
            encode_value(encoder, table->type->item, rows.items + i * table->type->item->size);
            buffer_format(out, "</%s>", table->name);
        }
    }
    buffer_add_text(out, empty ? " />" : "</NewDataSet></diffgr:diffgram>");
}
