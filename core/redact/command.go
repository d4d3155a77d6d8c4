package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// The rules of this file find secrets among the arguments of a command, as a
// shell has them or as a program prints its list of them.

// shortFlags says how a command takes a password. Each string lists letters.
type shortFlags struct {
	// spaced flags take it as the next argument or joined to them, and joined ones only so.
	spaced, joined string
	// login flags take user:password.
	login string
}

// commands also lists some without such a flag, as in "sshpass -p x ssh -p 22",
// so that their flags are not taken for those of a command before them.
var commands = func() map[string]shortFlags {
	all := map[string]shortFlags{}
	for names, flags := range map[string]shortFlags{
		"mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlbinlog mysqlpump mariadb mariadb-dump mariadb-admin 7z 7za rar unrar": {joined: "p"},
		"sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh rabbitmqadmin cypher-shell couchbase-cli":                 {spaced: "p"},
		"redis-cli valkey-cli keydb-cli redis-benchmark":                           {spaced: "a"},
		"sqlcmd bcp isql osql tsql ipmitool zip unzip mosquitto_pub mosquitto_sub": {spaced: "P"}, //nolint:misspell // its name
		"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd":           {spaced: "w"},
		"snmpwalk snmpget snmpset snmpbulkwalk":                                    {spaced: "cAX"},
		"openssl":                                                                  {spaced: "kK"},
		"ssh-keygen":                                                               {spaced: "NP"},
		"nuget":                                                                    {spaced: "k"},
		"http xh":                                                                  {login: "a"},
		"curl lftp":                                                                {login: "uU"},
		"smbclient rpcclient":                                                      {login: "U"},
		"ssh scp sftp rsync mkdir psql pg_dump pg_restore docker kubectl sudo python python3 node java npm bash sh": {},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = flags
		}
	}
	return all
}()

func isCommand(word string) bool {
	_, known := commands[word[strings.LastIndexByte(word, '/')+1:]]
	return known
}

// flagsAt gives the flags of the command to which the argument at s[at] belongs.
func flagsAt(s string, at int) shortFlags {
	floor := max(0, at-reach)
	line := s[floor+strings.LastIndexByte(s[floor:at], '\n')+1 : at]
	hasUser := false
	for end := len(line); end > 0; end-- {
		start := ascii.SkipBack(line, end, isName)
		word := strings.TrimSuffix(line[start:end], ".exe")
		// "docker login -p x" and "tool -u bob -p x" take a password; "docker run -p 80:80" does not.
		if flags, known := commands[word]; known && ascii.At(line, end) == ':' {
			end = start // the scheme of a URL
			continue
		} else if known && (flags != shortFlags{} || !hasUser) {
			return flags
		} else if word == "login" || known {
			return shortFlags{spaced: "p"}
		}
		hasUser = hasUser || word == "-u" || word == "--user" || word == "--username"
		end = start
	}
	if hasUser {
		return shortFlags{spaced: "p"}
	}
	return shortFlags{}
}

// nextArgument gives the start of the argument after the one that ends at
// s[end], or 0. In a list of quoted ones it too must be quoted.
func nextArgument(s string, end int) int {
	s = near(s, end)
	closed := ascii.Skip(s, end, isQuoting)
	start := ascii.Skip(s, closed, func(c byte) bool { return c == ',' || ascii.IsBlank(c) || c == '\n' && s[closed] == ',' })
	if label := ascii.Skip(s, start+1, ascii.IsDigit); closed > end && ascii.At(s, start) == 'a' && ascii.HasAt(s, label, `="`) {
		start = label + 1 // auditd numbers them: a1="--password" a2="x"
	}
	if start == closed || start == len(s) || closed > end && contentStart(s, start) == start {
		return 0
	}
	return start
}

// argumentAt hides the argument at s[start], unless it is a flag or a word of a
// sentence, as in "--password is required".
func argumentAt(s string, start int, kind keyKind) Range {
	content := contentStart(s, start)
	if start == 0 || ascii.HasAt(s, content, "--") || ascii.At(s, content) == '-' && !random(near(s, content)[content:bareEnd(near(s, content), content)], shortestPassword) {
		return Range{}
	}
	if content == start && sentenceWord(s[start:bareEnd(near(s, start), start)]) {
		return Range{}
	}
	return valueAt(s, start, kind)
}

// afterFlag finds the value of the flag that may start at s[at].
func afterFlag(s string, at int) Range {
	if before := ascii.At(s, at-1); at > 0 && !isSpace(before) && !isQuote(before) && !among(before, "[(,") {
		return Range{}
	}
	end := ascii.Skip(near(s, at), at, isName)
	name := strings.TrimLeft(s[at:end], "-")
	if name == "" || !ascii.IsLetter(name[0]) {
		return Range{}
	}
	next := nextArgument(s, end)
	if kind := kindOf(name); len(name) > 1 && next > 0 && (kind > keyUnsure || kind == keyUnsure && looksSecret(name, s[contentStart(s, next):])) {
		if s[at+1] == '-' || !among(name[0], flagsAt(s, at).joined) {
			return argumentAt(s, next, kind)
		}
	}
	if name == "user" || name == "proxy-user" {
		// Elsewhere it may be user:group, as for docker.
		start := max(next, end+1)
		if found := loginAt(near(s, start), start); flagsAt(s, at).login != "" || found.End > 0 && scrambled(s[found.Start:found.End]) {
			return loginAt(s, start)
		}
		return Range{}
	}
	if s[at+1] == '-' || !among(name[0], "paPwcAXkKuUN") {
		return Range{}
	}
	flags, joined := flagsAt(s, at), at+len("-p")
	alone := end == joined && (next > 0 || bareEnd(near(s, end), end) == end)
	switch letter := name[0]; {
	case among(letter, flags.login) && alone:
		return loginAt(s, next)
	case among(letter, flags.login):
		return loginAt(s, joined)
	case !among(letter, flags.spaced+flags.joined):
	case !alone && (flags.joined != "" || !plainWord(name)):
		return valueAt(s, joined, keyPassword)
	case alone && flags.joined == "" && next > 0 && !isPort(s[contentStart(s, next):]):
		return argumentAt(s, next, keyPassword)
	}
	return Range{}
}

// isPort reports text that starts with 5432, 8080:80 or a path, which -p also stands for.
func isPort(s string) bool {
	end := ascii.Skip(near(s, 0), 0, func(c byte) bool { return ascii.IsDigit(c) || c == ':' || c == '.' })
	return end > 0 && (end <= len("65535") || strings.Contains(s[:end], ":")) && !ascii.IsAlnum(ascii.At(s, end)) || ascii.HasPrefix(s, "/")
}

// loginAt finds the password in an argument such as bob:x or bob%x.
func loginAt(s string, start int) Range {
	if start == 0 || start >= len(s) {
		return Range{}
	}
	content := contentStart(s, start)
	colon := ascii.Skip(near(s, content), content, func(c byte) bool { return c > ' ' && !among(c, `:%,"'`) })
	switch {
	case !among(ascii.At(s, colon), ":%,") || colon == content && s[colon] != ':':
		return Range{}
	case content > start:
		return secret(s, colon+1, max(colon+1, quotedEnd(s, content)))
	}
	return secret(s, colon+1, bareEnd(s, colon+1))
}

// argumentText gives the argument at s[at] without its quotes, and the start of the next one or 0.
func argumentText(s string, at int) (text string, next int) {
	content := contentStart(s, at)
	end := ascii.Skip(near(s, at), content, func(c byte) bool { return c > ' ' && !isQuoting(c) && !among(c, ",])") })
	return s[content:end], nextArgument(s, end)
}

// commandWords take a password by its position. They are the last words of their names.
var commandWords = setOf("auth pass requirepass masterauth user password echo login htpasswd sqlplus expdp impdp securestring setuser")

// afterCommandWord finds the password that a protocol's or a tool's command
// s[start:end] takes: AUTH x, PASS x, requirepass x, add_user bob x.
func afterCommandWord(s string, start, end int) Range {
	if s[start:end] == "net" {
		return afterNet(s, end)
	}
	if end-start < len("auth") || !commandWords.has(s[start:end]) {
		return Range{}
	}
	if s[start:end] == "auth" && ascii.HasAt(s, end+1, ", args: [") { // as Node's Redis clients print it
		return valueAt(s, end+len("', args: "), keyPassword)
	}
	first := nextArgument(s, end)
	if first == 0 {
		return Range{}
	}
	one, second := argumentText(s, first)
	line, _, _ := strings.Cut(near(s, first)[first:], "\n")
	switch word := s[nameBefore(s, end):end]; {
	case word == "AUTH", word == "auth" && (isQuote(s[end]) || ascii.At(s, start-1) == '[' || len(one) >= shortestToken && scrambled(one)):
		return afterAuth(s, first, word == "AUTH")
	case word == "requirepass", word == "masterauth", word == "ConvertTo-SecureString",
		word == "PASS" && random(one, shortestPassword) && !strings.Contains(one, "/") && !ascii.HasPrefix(one, "Test"),
		word == "login" && ascii.HasSuffix(s[:start], "vault ") && !strings.Contains(one, "=") && random(one, shortestToken),
		word == "echo" && (strings.Contains(line, "| sudo -S") || strings.Contains(line, "--password-stdin") || strings.Contains(line, "| chpasswd")):
		return argumentAt(s, first, keyPassword)
	case word == "add_user", word == "change_password":
		return argumentAt(s, second, keyPassword)
	case word == "LOGIN" && second > 0: // IMAP
		if two, _ := argumentText(s, second); len(two) >= shortestToken && scrambled(two) && !startsPair(s, second) {
			return argumentAt(s, second, keyPassword)
		}
	case word == "SETUSER" && strings.Contains(line, " >"): // Redis
		return argumentAt(s, first+strings.Index(line, " >")+len(" >"), keyPassword)
	case word == "htpasswd" && ascii.HasPrefix(one, "-") && strings.Contains(one, "b"): // its last argument
		if last := first + strings.LastIndexByte(line, ' ') + 1; last > first {
			return argumentAt(s, last, keyPassword)
		}
	case word == "sqlplus", word == "expdp", word == "impdp": // user/password@database
		login, _, _ := strings.Cut(line, "@")
		if slash := strings.IndexByte(login, '/'); slash > 0 && login[slash-1] != ' ' {
			return secret(s, first+slash+1, first+ascii.NextBlank(login, slash))
		}
	}
	return Range{}
}

// afterNet finds the password in Windows's "net user bob x" and "net use … /user:bob x", given the end of "net".
func afterNet(s string, end int) Range {
	line, _, _ := strings.Cut(near(s, end)[end:], "\n")
	user := len(" user ")
	if ascii.HasPrefix(line, " use ") {
		user = strings.Index(line, "/user:")
	} else if !ascii.HasPrefix(line, " user ") {
		return Range{}
	}
	if user < 0 {
		return Range{}
	}
	start := nextArgument(s, end+ascii.NextBlank(line, user))
	if ascii.At(s, start) == '/' {
		return Range{}
	}
	return argumentAt(s, start, keyPassword)
}

// afterAuth finds the password in AUTH x and AUTH user x, given the first argument's start.
func afterAuth(s string, first int, inCapitals bool) Range {
	one, second := argumentText(s, first)
	if second > 0 && !sentenceWord(one) {
		if two, _ := argumentText(s, second); random(two, shortestPassword) || (one == "default" || one == "PLAIN") && !sentenceWord(two) {
			found := argumentAt(s, second, keyPassword)
			if random(one, shortestToken) && found.Start < found.End {
				found.Start = contentStart(s, first)
			}
			return found
		}
	}
	if random(one, shortestPassword) || inCapitals && second == 0 && !sentenceWord(one) && one != strings.ToUpper(one) {
		return argumentAt(s, first, keyPassword)
	}
	return Range{}
}
