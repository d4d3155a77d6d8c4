package pattern

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func newCounter() *Miner[int] { return NewMiner(func(dst, src *int) { *dst += *src }) }

func benchmarkMessages(b *testing.B, handle func(message []byte)) {
	var messages [][]byte
	for _, message := range shopMessages(1, 1<<13) {
		messages = append(messages, []byte(message))
	}
	for i := 0; b.Loop(); i++ {
		handle(messages[i&(1<<13-1)])
	}
}

func BenchmarkAdd(b *testing.B) {
	m := newCounter()
	benchmarkMessages(b, func(message []byte) { *m.Add(message)++ })
}

func BenchmarkMatch(b *testing.B) {
	template := mustParse(b, "Cannot reach <ip>:<port>")
	benchmarkMessages(b, func(message []byte) { template.Match(message) })
}

func BenchmarkFind(b *testing.B) {
	set := NewSet(mine(shopMessages(1, 1000)).reparsed(b))
	benchmarkMessages(b, func(message []byte) { set.Find(message) })
}

// BenchmarkAddLong shows by its rates that no repeated text costs more than linear time.
func BenchmarkAddLong(b *testing.B) {
	for _, unit := range []string{"word ", "a", "1", "1 ", "a:", "::", "a-", "/", "a://", ".", " ", "\n", "Jun 1 ", "\n\tat a(b)", "\x1b[1"} {
		m, message := newCounter(), []byte("x "+strings.Repeat(unit, maxMessage/len(unit)-2)+"y")
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(message)))
			for b.Loop() {
				m.Add(message)
			}
		})
	}
}

func BenchmarkGroups(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 6))
	common := strings.Fields(vocabularyText)
	sentence := func(words int) string {
		text := pick(rng, common)
		for range words - 1 {
			text += " " + pick(rng, common)
		}
		return text
	}
	sentences := make([]string, 4000)
	for i := range sentences {
		sentences[i] = sentence(3 + rng.IntN(8))
	}
	for name, message := range map[string]func() string{
		"one sentence":   func() string { return "Session 7 opened for " + letters(rng, 9) + " from 10.0.0.1" },
		"all different":  func() string { return sentence(3+rng.IntN(8)) + " 7" },
		"many sentences": func() string { return pick(rng, sentences) + " user=" + letters(rng, 4) },
		"secrets":        func() string { return sentence(5) + " password=x " + sentence(2) },
		"long":           func() string { return sentence(100) },
	} {
		b.Run(name, func(b *testing.B) {
			m := newCounter()
			for m.weight < maxWeight-10 {
				m.Add([]byte(message()))
			}
			for b.Loop() {
				groups, _ := m.Groups()
				b.ReportMetric(float64(len(groups)), "patterns")
			}
		})
	}
}
