#include "base/text/timestamp.h"

#include "base/clock.h"

#include <stdio.h>

enum {
    DAYS_IN_400_YEARS = 146097,
};

/* Counts from 1970. Windows' own timegm() and gmtime() know only the years from 1970 to 3000. */
static int64_t days_before_month(int64_t year, int64_t month)
{
    /* Years that start in March end with their leap day. 400 more keep the divisions positive. */
    const int64_t years = year + 400 - (month <= 2);
    const int64_t months = (month + 9) % 12;
    const int64_t days_to_1970 = 865565;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 -
           days_to_1970;
}

char *timestamp_format(int64_t wall, char text[TIMESTAMP_SIZE])
{
    const int64_t days = clock_floor(wall, DAY) / DAY;
    const int64_t time = wall - days * DAY;
    int64_t year = 1971 + days * 400 / DAYS_IN_400_YEARS; /* never too low */
    int64_t month = 12;
    while (days_before_month(year, 1) > days)
        year--;
    while (days_before_month(year, month) > days)
        month--;
    snprintf(text, TIMESTAMP_SIZE, "%04d-%02d-%02dT%02d:%02d:%02dZ", (int)year, (uint8_t)month,
             (uint8_t)(days - days_before_month(year, month) + 1), (uint8_t)(time / HOUR),
             (uint8_t)(time % HOUR / MINUTE), (uint8_t)(time % MINUTE / SECOND));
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
    if (month < 1 || day < 1)
        return false;
    const int64_t days = days_before_month(year, month) + day - 1;
    *wall = days * DAY;
    return days < days_before_month(year, month + 1);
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
