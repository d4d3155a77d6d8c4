package pattern

import (
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

// fragments are pieces of messages, chosen to sit on the edges of the scanner's rules.
var fragments = strings.Split("user|for|to|at|in|HTTP|HTTP/1.1|status|code|exit|error|returned|with|GET|port|failed|started|Bad Gateway|OK|"+
	"ann|bob|Mary Ann|zoë|иван|张三|配送|May|Sat|Jun|UTC|ms|KB|bytes|s|password|token|Bearer|hunter2|ssh2|s3|SHA-256|S3Exception|IOException|onCreate|true|false|"+
	"0|5|18|200|502|2005|23505|40P01|BAD GATEWAY|12345678|-3|1.5|5ms|1m30s|3MB|0x1f|ff|deadbeef|a1|10.0.0.1|1.2.3|3/5|2026-03-10|10:15:34|2026-03-10T10:15:34Z|"+
	"fe80::1|::1|00:11:22:aa:bb:cc|a@b.io|db.example.com|com.shop.app|order.paid|a.log|/a/b|GET /a/b|GET /a/7|GET /a/x-7/b?q=1|GET /a/7.json|GET /a/|GET /a/12345678|GET /a/a@b.io|uri=/b|./x|C:\\x|http://h/p?q=1|worker-3|"+
	"123e4567-e89b-12d3-a456-426614174000|<ip>|<*>|<U+0041>|<empty>|⏎|\\|\x1b[31m|\x00|\xff|\u202e|\ufffd|\n\tat a.B.c(B.java:1)|\n", "|")

var joints = []string{
	" ", " ", " ", " ", " ", " ", " ", " ", " ", " ", "", "=", "=", ":", ":", ": ", ", ", ",", ".", "-", "/", `"`, `="`, `" `,
	"'", "(", ")", "=[", "]", "  ", "\t", "&", "?", "<", "@", "~",
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

// variations gives messages that differ from one random sentence in a few places.
func variations(rng *rand.Rand, count int) []string {
	base := make([]string, 1+2*rng.IntN(7))
	draw := func(i int) string { return pick(rng, [][]string{fragments, joints}[i%2]) }
	for i := range base {
		base[i] = draw(i)
	}
	places := []int{rng.IntN(len(base)) &^ 1, rng.IntN(len(base)) &^ 1, rng.IntN(len(base))}
	prefix := ""
	if rng.IntN(12) == 0 {
		prefix = strings.Repeat("long ", maxShape/5-rng.IntN(4))
	}
	messages := make([]string, count)
	for n := range messages {
		words := slices.Clone(base)
		for _, i := range places[:1+rng.IntN(len(places))] {
			switch words[i] = draw(i); rng.IntN(8) {
			case 0, 1, 2:
				words[i] = letters(rng, 5)
			case 3:
				words[i] += strings.Repeat(", 7", rng.IntN(12))
			}
		}
		messages[n] = prefix + strings.Join(words, "")
	}
	return messages
}

func letters(rng *rand.Rand, n int) string {
	word := make([]byte, n)
	for i := range word {
		word[i] = pick(rng, []byte("hjkqvwxz"))
	}
	return string(word)
}

// mineShuffled shares the messages among miners at random, and merges those in a random order.
func mineShuffled(rng *rand.Rand, messages []string, workers int) result {
	miners := make([]*Miner[lines], workers)
	for i := range miners {
		miners[i] = newLineMiner()
	}
	for _, i := range rng.Perm(len(messages)) {
		add(miners[min(rng.IntN(workers), rng.IntN(workers))], i, messages[i])
	}
	for len(miners) > 1 {
		rng.Shuffle(len(miners), func(i, j int) { miners[i], miners[j] = miners[j], miners[i] })
		miners[1].Merge(miners[0])
		miners = miners[1:]
	}
	return resultOf(miners[0])
}

func checkMining(t testing.TB, seed uint64) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 1))
	messages := variations(rng, 2+rng.IntN(40))
	r := mine(messages)
	checkPartition(t, messages, r)
	if other := mineShuffled(rng, messages, 1+rng.IntN(4)); !r.equal(other) {
		t.Fatalf("seed %d: the order matters:\n%q\n%q", seed, r.texts(), other.texts())
	}
	templates := r.reparsed(t)
	if len(templates) == 0 {
		t.Fatalf("seed %d: no template for %q", seed, messages)
	}
	template := pick(rng, templates)
	unseen := nearMisses(rng, template)
	checkPredicates(t, template, append(unseen, messages...)...)
	for _, message := range unseen {
		matching := slices.DeleteFunc(slices.Clone(templates), func(t *Template) bool { return !t.Match([]byte(message)) })
		if len(matching) > 1 {
			t.Fatalf("seed %d: %q matches %q", seed, message, matching)
		}
	}
	for _, narrower := range mine(messages[:len(messages)/2]).reparsed(t) {
		if !template.Covers(narrower) {
			continue
		}
		for _, message := range nearMisses(rng, narrower) {
			if narrower.Match([]byte(message)) && !template.Match([]byte(message)) {
				t.Fatalf("seed %d: %q claims to cover %q, but not %q", seed, template, narrower, message)
			}
		}
	}
}

// nearMisses fills a template's slots with fragments, and with text that their expressions accept.
func nearMisses(rng *rand.Rand, template *Template) []string {
	messages := make([]string, 30)
	for n := range messages {
		var message strings.Builder
		for _, p := range template.pieces {
			switch {
			case p.slot == nil:
				message.WriteString(p.literal)
			case p.slot.expr == "" || rng.IntN(3) == 0:
				message.WriteString(pick(rng, fragments))
			default:
				expr, _ := syntax.Parse(p.slot.expr, syntax.Perl)
				generate(rng, expr, &message)
			}
		}
		messages[n] = message.String()
	}
	return messages
}

// generate writes a random text that the expression accepts.
func generate(rng *rand.Rand, expr *syntax.Regexp, out *strings.Builder) {
	repeats := 1
	switch expr.Op {
	case syntax.OpLiteral:
		out.WriteString(string(expr.Rune))
	case syntax.OpCharClass:
		i := rng.IntN(len(expr.Rune)) &^ 1
		out.WriteRune(expr.Rune[i] + rng.Int32N(min(expr.Rune[i+1]-expr.Rune[i]+1, 90)))
	case syntax.OpAlternate:
		generate(rng, pick(rng, expr.Sub), out)
		return
	case syntax.OpQuest:
		repeats = rng.IntN(2)
	case syntax.OpStar:
		repeats = rng.IntN(3)
	case syntax.OpPlus:
		repeats = 1 + rng.IntN(3)
	case syntax.OpRepeat:
		repeats = expr.Min + rng.IntN(min(max(expr.Max-expr.Min, 0), 2)+1)
	}
	for range repeats {
		for _, sub := range expr.Sub {
			generate(rng, sub, out)
		}
	}
}

func TestMiningKeepsItsPromises(t *testing.T) {
	for seed := range uint64(250) {
		checkMining(t, seed)
	}
}

func FuzzMiningSeeds(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) { checkMining(t, seed) })
}

func FuzzMining(f *testing.F) {
	f.Add("user ann left|user bob left|password=x|a \\<ip> 10.0.0.1:80|HTTP 502\n\tat a.B.c(B.java:1)")
	for i := 0; i+4 <= len(fragments); i += 4 {
		f.Add(strings.Join(fragments[i:i+4], " ") + "|" + strings.Join(fragments[i:i+4], ":"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		messages := strings.Split(text, "|")
		r := mine(messages)
		checkPartition(t, messages, r)
		for _, template := range r.reparsed(t) {
			checkPredicates(t, template, messages...)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`order-<num> \<ip> <*> ⏎ at <U+0000>`, "order-1 <ip> x\nat \x00")
	f.Add("<name> 1", "May 1")
	f.Add("<name> took <duration>", "ann took 5 ms")
	f.Fuzz(func(t *testing.T, text, message string) {
		template, err := Parse(text)
		if err != nil {
			return
		}
		if again := mustParse(t, template.String()); again.String() != template.String() {
			t.Fatalf("%q prints as %q, then as %q", text, template, again)
		}
		checkPredicates(t, template, append(nearMisses(rand.New(rand.NewPCG(1, 1)), template), message)...)
	})
}

func checkTyped(t testing.TB, seed uint64) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 7))
	slots := strings.Fields("<num> <num> <id> <ip> <hex> <path> <url> <time> <duration> <host> <name> <words> <values> <secret> <*> <number> <query> /a/<num> /a/<id>/b<query> /<hex>.json /a/<path> /a/<email>")
	text := "a "
	for range 1 + rng.IntN(4) {
		text += pick(rng, pick(rng, [][]string{slots, fragments})) + pick(rng, joints)
	}
	template := mustParse(t, text)
	if again := mustParse(t, template.String()); again.String() != template.String() {
		t.Fatalf("%q prints as %q, then as %q", text, template, again)
	}
	checkPredicates(t, template, nearMisses(rng, template)...)
}

func TestTypedTemplatesAgreeWithTheirExpressions(t *testing.T) {
	for seed := range uint64(600) {
		checkTyped(t, seed)
	}
}

// TestSlotExpressionsStateTheForms holds slot.go and form.go together.
func TestSlotExpressionsStateTheForms(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var values []string
	for _, slot := range valueSlots {
		for range 20 {
			values = append(values, nearMisses(rng, mustParse(t, "<"+slot.name+">"))...)
		}
	}
	for _, value := range slices.Clone(values) {
		at := rng.IntN(len(value))
		values = append(values, value[:at]+pick(rng, joints)+value[at+1:])
	}
	for _, slot := range append(valueSlots[:], nameSlot, anySlot, wordsSlot, valuesSlot, secretSlot, textSlot) {
		checkPredicates(t, mustParse(t, "<"+slot.name+">"), values...)
	}
}

// flood gives more shapes than a miner holds, among a few ordinary sentences.
func flood(rng *rand.Rand, junk func() string) []string {
	messages := make([]string, 0, 2*maxWeight)
	for len(messages) < maxWeight*3/2 {
		messages = append(messages, junk())
		if rng.IntN(100) == 0 {
			messages = append(messages, fmt.Sprintf("Connection refused to 10.0.0.%d:80", rng.IntN(250)), "Session opened for user "+letters(rng, 2))
		}
	}
	return messages
}

func TestFloodsAreBoundedInAnyOrder(t *testing.T) {
	source := new(rand.PCG)
	rng := rand.New(source)
	common := strings.Fields(vocabularyText)
	sentence := func(words int) string {
		var text []string
		for range words {
			text = append(text, pick(rng, common))
		}
		return strings.Join(text, " ")
	}
	ordinary := []string{"Connection refused to <ip>:<port>", "Session opened for user <name>"}
	for name, test := range map[string]struct {
		junk      func() string
		want      []string
		overflows bool
	}{
		"names":      {func() string { return "Redis evicted " + letters(rng, 9) + " early" }, append(ordinary, "Redis evicted <name> early"), false},
		"gibberish":  {func() string { return letters(rng, 7) + " " + letters(rng, 7) + " " + letters(rng, 7) }, ordinary, true},
		"free text":  {func() string { return "Customer wrote " + sentence(4) }, append(ordinary, "Customer wrote <*>"), false},
		"edge cases": {func() string { return variations(rng, 1)[0] + " " + variations(rng, 1)[0] }, nil, true},
		"mixed": {func() string {
			return pick(rng, []string{sentence(3), "Bad input " + sentence(3), "Lost " + pick(rng, common[:200]) + " " + letters(rng, 3), letters(rng, 6) + " " + letters(rng, 6)})
		}, ordinary[:1], true},
	} {
		source.Seed(3, 4)
		messages := flood(rng, test.junk)
		m := newLineMiner()
		for i, message := range messages {
			if add(m, i, message); len(m.shapes) > maxWeight {
				t.Fatalf("%s: %d shapes", name, len(m.shapes))
			}
		}
		r := resultOf(m)
		checkPartition(t, messages, r)
		for _, want := range test.want {
			if !slices.Contains(r.texts(), want) {
				t.Errorf("%s: the flood took %q", name, want)
			}
		}
		if overflows := len(r.overflow) > 0; overflows != test.overflows {
			t.Errorf("%s: %d messages overflowed", name, len(r.overflow))
		}
		// With every message twice, the miners are bounded before they are merged.
		twice := mineShuffled(rng, slices.Concat(messages, messages), 2)
		repeated := func(i int) bool { return i >= len(messages) }
		twice.overflow = slices.DeleteFunc(twice.overflow, repeated)
		for _, g := range twice.groups {
			*g.Value = slices.DeleteFunc(*g.Value, repeated)
		}
		if !r.equal(twice) {
			t.Errorf("%s: the order matters", name)
		}
	}
}
