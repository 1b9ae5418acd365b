/* Keeps the passwords of URLs out of messages that quote what somebody typed. */
#pragma once

/* Overwrites the PASSWORD of each "://USER:PASSWORD@" and "password=PASSWORD" with one "*". That
 * very word, as an example has it, stays. */
void passwords_hide(char *text);
