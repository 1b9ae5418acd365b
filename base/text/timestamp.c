#include "base/text/timestamp.h"

#include "base/clock.h"

#include <stdio.h>
#include <time.h>

char *timestamp_format(int64_t wall, char text[TIMESTAMP_SIZE])
{
    const time_t seconds = clock_floor(wall, SECOND) / SECOND;
    struct tm fields = {0};
    gmtime_r(&seconds, &fields);
    const int length = snprintf(text, TIMESTAMP_SIZE, "%04d", fields.tm_year + 1900);
    strftime(text + length, TIMESTAMP_SIZE - (size_t)length, "-%m-%dT%H:%M:%SZ", &fields);
    return text;
}

static bool parse_field(struct span *text, size_t digits, int max, int *value)
{
    struct span field = {text->data, digits};
    int64_t number;
    if (text->length < digits || !span_take_digits(&field, &number) || field.length || number > max)
        return false;
    *text = (struct span){text->data + digits, text->length - digits};
    *value = (int)number;
    return true;
}

static bool parse_date(struct span *text, int64_t *wall)
{
    int year;
    int month;
    int day;
    if (!parse_field(text, 4, 9999, &year) || !span_skip(text, "-") ||
        !parse_field(text, 2, 12, &month) || !span_skip(text, "-") ||
        !parse_field(text, 2, 31, &day))
        return false;
    struct tm fields = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *wall = timegm(&fields) * SECOND;
    /* timegm() moves 30 February into March. */
    return fields.tm_mon == month - 1 && fields.tm_mday == day;
}

static bool parse_fraction(struct span *text, int64_t *time)
{
    const size_t before = text->length;
    int digit;
    for (int64_t scale = SECOND / 10; parse_field(text, 1, 9, &digit); scale /= 10)
        *time += digit * scale;
    return text->length < before;
}

static bool parse_time(struct span *text, int64_t *time)
{
    int hour;
    int minute;
    int second = 0;
    if (!parse_field(text, 2, 23, &hour) || !span_skip(text, ":") ||
        !parse_field(text, 2, 59, &minute) ||
        (span_skip(text, ":") && !parse_field(text, 2, 60, &second)))
        return false;
    *time = hour * HOUR + minute * MINUTE + second * SECOND;
    return !span_skip(text, ".") || parse_fraction(text, time);
}

static bool parse_zone(struct span *text, int64_t *offset)
{
    *offset = 0;
    if (!text->length || span_skip(text, "Z"))
        return true;
    const bool west = span_skip(text, "-");
    int hours;
    int minutes = 0;
    if ((!west && !span_skip(text, "+") && !span_skip(text, " ")) ||
        !parse_field(text, 2, 23, &hours))
        return false;
    if ((span_skip(text, ":") || text->length) && !parse_field(text, 2, 59, &minutes))
        return false;
    *offset = (west ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return true;
}

bool timestamp_parse(struct span text, int64_t *wall)
{
    if (!parse_date(&text, wall))
        return false;
    if (!text.length)
        return true;
    int64_t time;
    int64_t offset;
    if ((!span_skip(&text, "T") && !span_skip(&text, " ")) || !parse_time(&text, &time) ||
        !parse_zone(&text, &offset))
        return false;
    *wall += time - offset;
    return !text.length;
}
