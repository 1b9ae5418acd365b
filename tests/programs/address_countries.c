/* For each address on standard input, a line with its country in a DB-IP file, or an empty one. It
 * shares no code with the server, whose placing it is there to check. */
#include <maxminddb.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    MMDB_s file;
    if (count != 2 || MMDB_open(arguments[1], MMDB_MODE_MMAP, &file) != MMDB_SUCCESS)
        return 1;
    for (char address[64]; scanf("%63s", address) == 1;) {
        int errors[2];
        MMDB_lookup_result_s result = MMDB_lookup_string(&file, address, errors, errors + 1);
        MMDB_entry_data_s code = {0};
        if (result.found_entry)
            MMDB_get_value(&result.entry, &code, "country_code", NULL);
        printf("%.*s\n", (int)code.data_size, code.has_data ? code.utf8_string : "");
    }
    MMDB_close(&file);
    return 0;
}
