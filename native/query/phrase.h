/* Figures as they stand in a sentence. */
#ifndef PL_QUERY_PHRASE_H
#define PL_QUERY_PHRASE_H

/* Returned by value, so that it can be an argument: printf("%s", pl_say_amount(...).text). */
struct pl_phrase {
    char text[64];
};

/* About three digits: "1.25 s", "80.0 ms", "1.20 GHz", "3.40 M events". `unit` may be empty. */
struct pl_phrase pl_say_amount(double amount, const char *unit);

#endif
