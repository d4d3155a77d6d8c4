package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

var (
	// commandIntros stand before a command line, with a colon, a bracket or the like between.
	commandIntros = setOf("command cmd cmdline commandline argv args arguments exec execve execstart executing running run spawn spawning subprocess")
	// publicWords stand before an argument that is no secret.
	publicWords = setOf("sha checksum digest hash md etag integrity commit revision fingerprint uid cursor trace")
)

// bareArgument finds a long random argument of any command, given its first word s[start:end].
// Checksums and most ids are in one letter case, paths have a dot or start with a
// slash, and other ids have their type in front, as in cus_… or --id ….
func bareArgument(s string, start, end int) Range {
	const shortest = 16
	if before := ascii.At(s, start-1); before != ' ' && !isQuote(before) {
		return Range{}
	}
	if end = ascii.Skip(near(s, end), end, func(c byte) bool { return isBase64(c) || c == '-' || c == '_' }); end-start < shortest {
		return Range{}
	}
	end = ascii.Skip(near(s, end), end, func(c byte) bool { return c == '=' })
	value := s[start:end]
	if next := ascii.At(s, end); end < len(s) && !isSpace(next) && !isQuoting(next) && !among(next, ",;)]") {
		return Range{}
	}
	hasType := ascii.At(value, ascii.Skip(value, 0, ascii.IsLower)) == '_'
	if hasType || !scrambled(value) || isResourceName(value) || !inCommandLine(s[max(0, start-reach):start]) {
		return Range{}
	}
	return Range{start, end}
}

// inCommandLine reports text that ends in a program and perhaps some of its arguments.
func inCommandLine(before string) bool {
	before = before[strings.LastIndexByte(before, '\n')+1:]
	end, passed := len(before), 0
	for {
		wordEnd := ascii.SkipBack(before, end, func(c byte) bool { return !isName(c) && c != '/' })
		start := ascii.SkipBack(before, wordEnd, func(c byte) bool { return isName(c) || c == '/' })
		word, gap := before[start:wordEnd], before[wordEnd:end]
		_, last := lastWord(word)
		_, previous := lastWord(before[:start])
		switch introduces := strings.ContainsAny(gap, ":=([`") || ascii.HasAnyPrefix(gap, ` '`, ` "`); {
		case word == "":
			return passed > 0 && (ascii.HasSuffix(gap, "+ ") || ascii.HasSuffix(gap, "$ ")) // as a shell echoes it
		case passed == 0 && (attributes.has(last) || publicWords.has(last)):
			return false
		case passed > 0 && introduces && (commandIntros.has(last) || commandIntros.has(previous) && ascii.HasPrefix(gap, ":")): // Command failed: …
			return true
		case strings.ContainsAny(gap, ";{}") || ascii.HasPrefix(gap, ": ") || sentenceWords.has(word) || troubleWords.has(word):
			return false
		case !strings.ContainsAny(gap, ":[") && (ascii.HasPrefix(word, "./") || strings.Contains(word, "bin/") || ascii.HasSuffix(word, ".sh")):
			return true
		}
		end, passed = start, passed+1
	}
}
