package pattern

import (
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

func TestTypedTemplates(t *testing.T) {
	for _, test := range []struct{ template, matches, misses string }{
		{"Connection refused <*>", "Connection refused to 10.0.0.1:80 again", "Connection refused"},
		{"<*> refused <*>", "dial: connection refused (twice)", "refused it"},
		{"  refused   to <ip>:<port> ", "refused\tto 10.0.0.1:80", "refused to db:80"},
		{"refused to 10.0.0.1:<port>", "refused to 10.0.0.1:80", "refused to 10.0.0.11:80"},
		{"lost shard 502", "lost shard 502", "lost shard 503"},
		{"got HTTP <number>", "got HTTP 502", "got HTTP nothing"},
		{"got HTTP <num>", "got HTTP 0", "got HTTP 502"},
		{"order-<num> failed", "order-12 failed", "order-x failed"},
		{"GET /v1/orders/<num>", "GET /v1/orders/7", "GET /v1/users/7"},
		{"GET /find?q=<*>", "GET /find?q=hat", "GET /list?q=hat"},
		{"took <num> ms", "took 5 ms", "took 5 s"},
		{"took <num>ms", "took 5ms", "took 5s"},
		{"Time<*>", "Timeout", "No Timeout"},
		{"a <b> (c)+", "a <b> (c)+", "a x cc"},
		{`saw \<ip>`, "saw <ip>", "saw 10.0.0.1"},
		{"boom\n\tat a.B.c(B.java:1)", "boom\n\tat a.B.c(B.java:2)", "boom"},
	} {
		template := mustParse(t, test.template)
		if !template.Match([]byte(test.matches)) || template.Match([]byte(test.misses)) {
			t.Errorf("%q should match %q and not %q", test.template, test.matches, test.misses)
		}
		checkPredicates(t, template, test.matches, test.misses)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", " \n", strings.Repeat("x", maxTemplate+1)} {
		if _, err := Parse(text); !fault.Is(err, fault.InvalidParameter) || fault.From(err).Hint == "" {
			t.Errorf("Parse(%.20q): %v", text, err)
		}
	}
}

func TestSlots(t *testing.T) {
	for _, test := range []struct {
		template, message string
		want              []Slot
	}{
		{"to <ip>:<port> by <words>", "to  10.0.0.1:80 by Mary Ann", []Slot{{"ip", "10.0.0.1"}, {"port", "80"}, {"words", "Mary Ann"}}},
		{"order-<num> took <duration>", "order-7 took 5ms", []Slot{{"num", "7"}, {"duration", "5ms"}}},
		{"pin <secret>", "pin 1234", []Slot{{"secret", redact.Mask}}},
		{"password=<name> for <name>", "password=abc for ann", []Slot{{"name", redact.Mask}, {"name", "ann"}}},
		{"dial <url>", "dial amqp://app:pw@mq/1", []Slot{{"url", "amqp://app:" + redact.Mask + "@mq/1"}}},
		{"to <ip>", "to nobody", nil},
	} {
		if diff := cmp.Diff(test.want, mustParse(t, test.template).Slots([]byte(test.message))); diff != "" {
			t.Errorf("%q:\n%s", test.template, diff)
		}
	}
}

func TestPartsAndLiterals(t *testing.T) {
	template := mustParse(t, `saw \<ip> at <ip>, twice`)
	if diff := cmp.Diff([]Part{{`saw \<ip> at `, false}, {"<ip>", true}, {", twice", false}}, template.Parts()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"saw", "<ip>", "at", ",", "twice"}, template.Literals()); diff != "" {
		t.Error(diff)
	}
}

func TestIDOutlivesWiderValues(t *testing.T) {
	id := func(text string) string { return mustParse(t, text).ID() }
	if id("to <ip>") != id("to <host>") || id("to <ip>") == id("to <name>") || id("to <ip>") == id(`to \<ip>`) {
		t.Error("ids should tell apart all but the forms of values")
	}
}

func TestCovers(t *testing.T) {
	for _, pair := range [][2]string{
		{"to <host>", "to <ip>"}, {"to <id>", "to ssh2"}, {"to <name> now", "to ann now"}, {"to <words>", "to <name>"},
		{"ids <values>", "ids <num>, <num>"}, {"to <value>", "to <path>"}, {"to <name>", "to <email>"},
	} {
		if wide, narrow := mustParse(t, pair[0]), mustParse(t, pair[1]); !wide.Covers(narrow) || narrow.Covers(wide) {
			t.Errorf("%q should cover %q, and not the reverse", wide, narrow)
		}
	}
}

func TestManySlotsDoNotBacktrackForEver(t *testing.T) {
	template := mustParse(t, strings.Repeat("<*> a ", 40)+"b")
	if template.Match([]byte(strings.Repeat("a ", 2000))) {
		t.Error("the message has no b")
	}
}

func TestSetIsSafeForConcurrentUse(t *testing.T) {
	messages := shopMessages(1, 200)
	templates := mine(messages).reparsed(t)
	set := NewSet(templates)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for _, message := range messages {
				if i := set.Find([]byte(message)); i < 0 || !templates[i].Match([]byte(message)) {
					t.Errorf("%q is found at %d", message, i)
				}
			}
		})
	}
	workers.Wait()
}

func TestAddKeepsNothingAndAllocatesNothing(t *testing.T) {
	m := NewMiner(func(dst, src *int) { *dst += *src })
	message := []byte("ssh2 from 10.0.0.1 got HTTP 502 in 5 ms\n\tat a.B.c(B.java:1)")
	if n := testing.AllocsPerRun(10, func() { *m.Add(message)++ }); n > 0 {
		t.Errorf("%v allocations for a known shape", n)
	}
	clear(message)
	for range 2 {
		groups, overflow := m.Groups()
		if got := groups[0]; got.Template.String() != "ssh2 from <ip> got HTTP 502 in <duration> ⏎ at a.B.c" || *got.Value != 11 || overflow != nil {
			t.Errorf("got %q, %d times", got.Template, *got.Value)
		}
	}
}
