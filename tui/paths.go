package tui

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

func expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return home + string(filepath.Separator) + rest
	}
	return path
}

// completePath offers the entries of the folder being typed.
func completePath(before string) []completion {
	dir, start := filepath.Split(before)
	entries, _ := os.ReadDir(cmp.Or(expandHome(dir), ".")) // a folder that cannot be read has nothing to offer
	var offers []completion
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if entry.IsDir() {
			name += string(filepath.Separator)
		}
		offers = append(offers, completion{label: name, replacement: dir + name})
	}
	return offers
}
