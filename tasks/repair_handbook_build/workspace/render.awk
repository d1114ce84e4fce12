# Usage: awk -f render.awk terms.conf CHAPTER
FILENAME == ARGV[1] {
    split($0, pair, "=")
    terms[pair[1]] = pair[2]
    next
}
{
    done = ""
    rest = $0
    while (match(rest, /[{][{][a-z_]+[}][}]/)) {
        name = substr(rest, RSTART + 2, RLENGTH - 4)
        if (!(name in terms)) {
            print FILENAME ": unknown term " name > "/dev/stderr"
            exit 1
        }
        done = done substr(rest, 1, RSTART - 1) terms[name]
        rest = substr(rest, RSTART + RLENGTH)
    }
    print done rest
}
