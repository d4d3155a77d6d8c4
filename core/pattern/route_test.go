package pattern

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRequestsKeepTheirRoutes(t *testing.T) {
	const paths = "/api/cart/7|/api/cart/81|/api/cart/7/items|/api/orders|/v2/find|/v2/find?q=hat|/img/20.png|/o/123e4567-e89b-12d3-a456-426614174000|/u/7|/u/ann-3"
	const routes = "/api/cart/<num>|/api/cart/<num>/items|/api/orders|/v2/find<query>|/img/<num>.png|/o/<uuid>|/u/<id>"
	for _, format := range []string{`"GET %s HTTP/1.1" 200`, "POST %s -> 500 at last", `Started PUT "%s" here`, "Exception on %s [GET]", "method=GET path=%s done", "slow uri=%s"} {
		checkTemplates(t, each(format, paths), each(format, routes)...)
	}
	checkTemplates(t, each("cannot open %s", paths), "cannot open <path>")
	checkTemplates(t, each("copy path=%s", paths), "copy path=<path>")
	checkTemplates(t, each("GET %s", "/a/7|http://h/a"), "GET <value>")
	checkTemplates(t, each("GET %s from /srv/a", "/a/7|/b"), "GET /a/<num> from <path>", "GET /b from <path>")
}

func TestNamesInRoutesAreLeftOut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{namesWhenUnsure, 3 * maxRoutes} {
		messages := each("GET %s ok", "/api/cart|/api/orders|/health")
		junk := slices.Clone(messages)
		for range count {
			messages = append(messages, "GET /api/users/"+letters(rng, 6)+"/posts ok")
			junk = append(junk, "GET /"+letters(rng, 6)+" ok")
		}
		checkTemplates(t, messages, each("GET %s ok", "/api/cart|/api/orders|/health|/api/users/<path>")...)
		checkTemplates(t, junk, "GET <path> ok")
	}
	checkTemplates(t, []string{"GET /a/b/" + strings.Repeat("x", 2*maxRouteBytes), "GET /a/c"}, "GET /a/b/<path>", "GET /a/c")
}

func TestRoutesDoNotDependOnOrder(t *testing.T) {
	segments := strings.Split("api|cart|users|7|81|a-7|v2|x.png|9.png|0123abcd||ann|bob|q?a=1|"+strings.Repeat("long", 40), "|")
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 2))
		messages := make([]string, 1+rng.IntN(4*maxRoutes))
		for i := range messages {
			path := "/" + pick(rng, segments[:3])
			for range rng.IntN(4) {
				path += "/" + pick(rng, segments[:len(segments)-int(seed%2)])
			}
			messages[i] = fmt.Sprintf("GET %s for user %s", path, letters(rng, 1))
		}
		r := mine(messages)
		checkPartition(t, messages, r)
		if other := mineShuffled(rng, messages, 3); !r.equal(other) {
			t.Fatalf("seed %d: the order matters:\n%q\n%q", seed, r.texts(), other.texts())
		}
		template := pick(rng, r.reparsed(t))
		checkPredicates(t, template, append(nearMisses(rng, template), messages...)...)
	}
}

func TestTooManyRoutesInAllAreDropped(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	words := strings.Fields(vocabularyText)
	var messages []string
	for i := range maxWeight + maxRoutes {
		messages = append(messages, fmt.Sprintf("GET /%s by user %s", words[i%maxRoutes], strings.Repeat("x", 1+i/maxRoutes%20)+strings.Repeat("z", i/maxRoutes/20)))
	}
	r := mine(messages)
	if want := []string{"GET <path> by user <name>"}; !slices.Equal(r.texts(), want) || len(*r.groups[0].Value) != len(messages) {
		t.Errorf("got %q", r.texts())
	}
	if !r.equal(mineShuffled(rng, messages, 3)) {
		t.Error("the order matters")
	}
}

func TestRouteTemplates(t *testing.T) {
	template := mustParse(t, "GET /cart/<num>/items<query> in <duration>")
	want := []Slot{{"num", "7"}, {"query", "?a=1"}, {"duration", "5ms"}}
	if diff := cmp.Diff(want, template.Slots([]byte("GET /cart/7/items?a=1 in 5ms"))); diff != "" {
		t.Error(diff)
	}
	if _, fit := template.Regexp(); fit != Exact {
		t.Errorf("the fit is %d", fit)
	}
	if template.ID() != mustParse(t, "GET /cart/<id>/items in <duration>").ID() {
		t.Error("a query or a wider value changes the id")
	}
	wide := mustParse(t, "GET <path> in <duration>")
	if !wide.Match([]byte("GET /cart/7/items in 5ms")) || !wide.Covers(template) || template.Covers(wide) {
		t.Error("<path> should take every route")
	}
	if template.Covers(mustParse(t, "GET /shop/<num> in <duration>")) {
		t.Error("one route covers another")
	}
}
