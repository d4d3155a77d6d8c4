package rest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/fault"
)

// CheckIndex accepts a comma-separated list of names, wildcards and -exclusions,
// each of which may follow the name of a remote cluster and a colon. It refuses
// what could change a request's path, and what the server would read as something
// other than a name: _all and date math.
func CheckIndex(index string) error {
	refuse := func(reason string) error {
		return fault.New(fault.InvalidParameter, "the index %.80q %s", index, reason).
			WithHint("Give names or wildcards such as logs-*, separated by commas; `searchops indices` lists them.")
	}
	parts := strings.Split(index, ",")
	if len(index) > maxIndexLength || len(parts) > maxIndexParts {
		return refuse(fmt.Sprintf("has more than %d characters or %d parts", maxIndexLength, maxIndexParts))
	}
	for _, r := range index {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.*-,+@:", r) {
			return refuse(fmt.Sprintf("holds the character %q", r))
		}
	}
	for i, part := range parts {
		cluster, name, remote := strings.Cut(part, ":")
		if !remote {
			name = part
		} else if cluster == "" || strings.ContainsRune("_-+.", rune(cluster[0])) || strings.Contains(name, ":") {
			return refuse("has a part that is not cluster:index")
		}
		if i > 0 {
			name = strings.TrimPrefix(name, "-")
		}
		if strings.Trim(name, ".") == "" {
			return refuse("has a part without a name")
		}
		if strings.ContainsRune("_-+", rune(name[0])) {
			return refuse(fmt.Sprintf("has a part that starts with %q", name[0]))
		}
	}
	return nil
}

// Local leaves out the parts of an index that name a remote cluster. Only
// searches and field lists reach those.
func Local(index string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(index, ","), func(part string) bool { return strings.Contains(part, ":") }), ",")
}

// Towards leaves out the parts of an index whose cluster has some of all the
// concrete indices behind it, and none of the wanted ones.
func Towards(index string, wanted, all []string) string {
	cluster := func(name string) string { return name[:max(strings.IndexByte(name, ':'), 0)] }
	return strings.Join(slices.DeleteFunc(strings.Split(index, ","), func(part string) bool {
		there := func(name string) bool { return cluster(name) == cluster(part) }
		return slices.ContainsFunc(all, there) && !slices.ContainsFunc(wanted, there)
	}), ",")
}

// Names lists a few of the names for a message, and says how many more there are.
func Names(names []string) string {
	if len(names) <= maxNamed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
}
