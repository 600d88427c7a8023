# Turns calls.txt into C. With -v part=wrappers: the MPI_ and PMPI_ functions. With part=fortran:
# the Fortran entry points. With part=check: assertions that the table agrees with an mpi.h.

BEGIN {
    print "/* Generated from calls.txt. */"
    if (part != "check")
        print "#include \"monitor/mpi/wrapper.h\""
    # What a parameter is, by the last word of its name: how to read it, and a value of its type.
    kind("rank tag root n", "(int)%s", "1")
    kind("count", "(int)%s", "1")
    kind("size", "(int64_t)%s", "1")
    kind("type", "psc_handle_of(%s)", "(MPI_Datatype)0")
    kind("comm", "psc_handle_of(%s)", "(MPI_Comm)0")
    kind("win", "psc_handle_of(%s)", "(MPI_Win)0")
    kind("file", "psc_handle_of(%s)", "(MPI_File)0")
    kind("group", "psc_handle_of(%s)", "(MPI_Group)0")
    kind("buffer object", "(void *)%s", "(void *)8")
    kind("counts flag index indices outcount", "(void *)%s", "(int *)0")
    kind("types", "(void *)%s", "(MPI_Datatype *)0")
    kind("request requests", "(void *)%s", "(MPI_Request *)0")
    kind("status statuses", "(void *)%s", "(MPI_Status *)0")
    field["win"] = field["file"] = "comm"
    field["send.size"] = "send.count"
    field["request"] = "requests"
    field["status"] = "statuses"
    field["index"] = "indices"
}

function kind(words, reading, example,    list, i) {
    split(words, list)
    for (i in list) {
        read_as[list[i]] = reading
        example_of[list[i]] = example
    }
}

function last_word(parameter) {
    sub(/.*\./, "", parameter)
    return parameter
}

function words(count, prefix,    i, text) {
    for (i = 1; i <= count; i++)
        text = text (i > 1 ? ", " : "") prefix "a" i
    return text
}

function after_comma(text) {
    return text == "" ? "" : ", " text
}

function or_void(text) {
    return text == "" ? "void" : text
}

function symbol(name) {
    symbols = symbols "    {.name = \"" name "\"},\n"
    return "&psc_" part "_symbols[" symbol_count++ "]"
}

function initialisers(count, parameter, form, wide,    i, word, reading, text, has) {
    text = ".form = PSC_" form (wide ? ", .wide = true" : "")
    for (i = 1; i <= count; i++) {
        word = last_word(parameter[i])
        has[word] = 1
        if (!(word in read_as))
            continue
        reading = read_as[wide && word == "count" ? "size" : word]
        text = text ", ." (parameter[i] in field ? field[parameter[i]] : parameter[i]) " = "
        text = text sprintf(reading, "a" i)
    }
    if (!("n" in has))
        text = text ", .n = 1"
    if ("statuses" in has)
        text = text ", .many_statuses = true"
    if ("index" in has)
        text = text ", .one_index = true"
    if ("flag" in has || "outcount" in has)
        text = text ", .has_" ("flag" in has ? "flag" : "outcount") " = true"
    return text
}

# The rank that a call may block on, or -1 for all of its communicator.
function awaited(count, parameter,    i, rank) {
    rank = "-1"
    for (i = 1; i <= count; i++)
        if (parameter[i] ~ /\.rank$/)
            rank = "args." parameter[i]
    return rank
}

function body(name, count, parameter, form, wide,    i, plain, passed, real, measure) {
    plain = words(count)
    for (i = 1; i <= count; i++)
        passed = passed (i > 1 ? ", " : "") (parameter[i] ~ /^status/ ? "(psc_word)args.statuses" : "a" i)
    real = "((int (*)(" or_void(words(count, "psc_word ")) "))route.next)"
    print "    struct psc_route route = psc_route(symbol, caller);"
    print "    struct psc_args args = {" initialisers(count, parameter, form, wide) "};"
    if (before ~ /^forget/)
        print "    if (route.measured && psc_process.has_mpi)\n        psc_before_" before "(&args);"
    if (family == "uncounted") {
        print "    return " real "(" plain ");"
        return
    }
    measure = "{" (2 * number + wide) ", PSC_FAMILY_" family ", \"" name "\"}"
    if (before == "init") {
        print "    struct psc_start start = psc_before_init();"
        print "    int result = " real "(" plain ");"
        print "    (void)args;\n    psc_after_init(start, result, (struct psc_callee)" measure ", caller);"
        print "    return result;"
        return
    }
    print "    struct psc_call call;"
    print "    if (!route.measured || !psc_call_begin(&call, (struct psc_callee)" measure ", caller))"
    print "        return " real "(" plain ");"
    if (before != "completion" && form == "BLOCKING")
        print "    psc_call_announce(&call, args.comm, " awaited(count, parameter) ");"
    if (before == "receive") # it logs when the call began
        print "    psc_call_start(&call);"
    if (before != "-" && before !~ /^forget/)
        print "    psc_before_" before "(&call, &args);"
    if (before != "receive")
        print "    psc_call_start(&call);"
    print "    int result = " real "(" passed ");"
    print "    psc_call_stop" (form == "NONBLOCKING" && after ~ /^(send|receive)$/ ? "_post" : "") "(&call);"
    print "    enum psc_outcome outcome = psc_outcome_of(&args, result);"
    if (after != "-")
        print "    if (outcome == PSC_DONE)\n        psc_after_" after "(&call, &args" extra ");"
    if (after == before && after != "-")
        print "    else if (outcome == PSC_FAILED)\n        psc_after_failed_" after "(&call, &args);"
    print "    psc_call_finish(&call, outcome == PSC_NOT_YET);"
    print "    return result;"
}

# Whether a function is compiled for size.
function is_rare(form, wide) {
    return wide || form == "PERSISTENT" || family == "IO" || after ~ /^(duplicate|derive|found)$/
}

function wrappers(name, count, parameter, form, wide, hot,    typed, i, entry) {
    typed = words(count, "psc_word ")
    print "\nstatic " (hot ? "inline" : is_rare(form, wide) ? "PSC_COLD" : "PSC_PLAIN") " int measure_" name \
        "(struct psc_symbol *symbol, const void *caller" after_comma(typed) ")\n{"
    body(name, count, parameter, form, wide)
    print "}"
    for (i = 0; i < 2; i++) {
        entry = (i ? "P" : "") name
        print "PSC_EXPORT " (hot ? "PSC_HOT" : "PSC_COLD") " int " entry "(" or_void(typed) ")\n{"
        print "    return measure_" name "(" symbol(entry) ", __builtin_return_address(0)" \
            after_comma(words(count)) ");\n}"
    }
}

# A Fortran function takes the C one's arguments, an error code and the lengths of its texts.
# MPI_Init takes fewer: passing on more words than were given does no harm.
function fortran(name, count, parameter, wide, hot,    i, endings, ending, entry, length_count) {
    if (family == "uncounted")
        return
    for (i = 1; i <= count; i++)
        length_count += parameter[i] == "\""
    count += 1 + length_count
    if (!(count in forwarded))
        print "PSC_FORTRAN_FORWARDER(forward_" count ", (" words(count) "), " words(count, "psc_word ") ")"
    forwarded[count] = 1
    name = tolower(wide ? substr(name, 1, length(name) - 2) : name)
    endings = wide ? "_f08_large_ _f08ts_large_" : "_ __ _f08_ _f08ts_"
    if (name ~ /^mpi_win_allocate/ && !wide)
        endings = endings " _cptr_"
    for (i = split(endings, ending); i > 0; i--) {
        entry = name ending[i]
        print "PSC_EXPORT " (hot ? "PSC_HOT" : "PSC_COLD") " void " entry "(" words(count, "psc_word ") ")\n{"
        print "    forward_" count "(" symbol(entry) ", __builtin_return_address(0), " 2 * number ", " words(count) ");\n}"
    }
}

function check(name, count, parameter, wide, new,    i, word, example, text) {
    for (i = 1; i <= count; i++) {
        word = last_word(parameter[i])
        example = wide && word == "counts" ? "(MPI_Count *)0" : word in example_of ? example_of[word] : "0"
        text = text (i > 1 ? ", " : "") example
    }
    print "#if MPI_VERSION >= " (new || wide ? 4 : 3)
    print "_Static_assert(sizeof " name "(" text ") == sizeof(int), \"" name "\");\n#endif"
}

function emit(name, parameters, form, new,    parameter, count, wide, hot, full) {
    count = split(parameters, parameter)
    number++
    for (wide = 0; wide <= (forms ~ /c/); wide++) {
        full = "MPI_" name (wide ? "_c" : "")
        hot = forms ~ /h/ && !wide && form != "PERSISTENT"
        if (part == "wrappers")
            wrappers(full, count, parameter, form, wide, hot)
        else if (part == "fortran")
            fortran(full, count, parameter, wide, hot)
        else
            check(full, count, parameter, wide, new)
    }
}

/^#/ || NF == 0 { next }

$1 == ":" {
    family = $2
    before = $3
    after = $4
    extra = ""
    for (column = 5; column <= NF; column++)
        extra = extra ", " $column
    next
}

{
    forms = $2
    given = ""
    for (column = 3; column <= NF; column++)
        given = given " " $column
    emit($1, given, forms ~ /r/ ? "NONBLOCKING" : "BLOCKING", forms ~ /4/)
    sub(/ status$/, "", given)
    if (forms ~ /i/)
        emit($1 ~ /^File_/ ? "File_i" substr($1, 6) : "I" tolower($1), given " request", "NONBLOCKING", 0)
    if (forms ~ /p/)
        emit($1 "_init", given (after == "collective" ? " _" : "") " request", "PERSISTENT", after == "collective")
}

END {
    if (part != "check")
        print "\nstruct psc_symbol psc_" part "_symbols[] = {\n" symbols "    {.name = NULL}};"
}
