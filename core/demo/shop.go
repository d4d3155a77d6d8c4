package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

const (
	replicas = 6
	// canaries is the number of replicas that get the release, unless all do.
	canaries = 2
)

const poolStack = `java.sql.SQLTransientConnectionException: seats-db - Connection is not available
	at com.zaxxer.hikari.pool.HikariPool.getConnection(HikariPool.java:181)
	at shop.seats.store.SeatStore.lockRow(SeatStore.java:88)
	at shop.seats.HoldService.hold(HoldService.java:52)
	at shop.seats.http.HoldHandler.post(HoldHandler.java:31)`

// shop simulates the services. Its methods tell what they log.
type shop struct {
	journal
	Scenario
	*rand.Rand
	// now and trace belong to the request, or the job, being simulated.
	now   time.Duration
	trace string
}

func newShop(scenario Scenario) *shop {
	return &shop{Scenario: scenario, Rand: rand.New(rand.NewPCG(14, 5)), journal: journal{make([]entry, 0, 20_000)}}
}

// live runs the whole afternoon.
func (s *shop) live() {
	for at := time.Duration(0); at < length-10*time.Second; {
		s.now, s.trace = at, fmt.Sprintf("%016x%016x", s.Uint64(), s.Uint64())
		if s.chance(0.55) {
			s.book()
		} else {
			s.browse()
		}
		swell := 1 + 0.15*math.Sin(at.Minutes()/4)
		at += time.Duration(s.ExpFloat64() / swell * float64(800*time.Millisecond))
	}
	s.trace = ""
	s.sweep()
	s.release()
	if s.service == "seats" {
		s.exhaustPool()
	}
}

func (s *shop) chance(p float64) bool { return s.Float64() < p }

func (s *shop) between(low, high int) int { return low + s.IntN(high-low) }

// broken reports whether the service's fault has been showing for some time.
func (s *shop) broken(service string, lasted time.Duration) bool {
	return s.service == service && s.now >= brokenAt+lasted
}

func (s *shop) pick(service string) instance { return s.replica(service, s.IntN(replicas)) }

func (s *shop) replica(service string, number int) instance {
	version := "2.4.1"
	for _, scenario := range Scenarios {
		if scenario.service == service {
			version = scenario.from
		}
	}
	if service == s.service && s.now >= releasedAt && (number < canaries || service == "notifier") {
		version = s.to
	}
	return instance{service: service, version: version, replica: number}
}

// log writes a line a few milliseconds after the last one.
func (s *shop) log(from instance, level, format string, args ...any) *entry {
	s.now += time.Duration(s.between(2, 28)) * time.Millisecond
	s.entries = append(s.entries, entry{at: s.now, instance: from, level: level, message: fmt.Sprintf(format, args...), trace: s.trace})
	return &s.entries[len(s.entries)-1]
}

// spend lets some milliseconds pass, and gives them back for the line that tells of them.
func (s *shop) spend(ms int) int {
	s.now += time.Duration(ms) * time.Millisecond
	return ms
}

func (s *shop) browse() {
	edge, catalog, show := s.pick("edge"), s.pick("catalog"), s.between(4100, 4990)
	if s.chance(0.05) {
		s.log(edge, "WARN", "Rate limit reached for client 203.0.113.%d", s.between(2, 250))
		return
	}
	began := s.now
	s.log(edge, "INFO", "Accepted GET /v2/shows/%d from 198.51.100.%d", show, s.between(2, 250))
	if s.chance(0.09) {
		s.log(catalog, "WARN", "Poster image missing at /assets/shows/%d/wide.webp", show)
	}
	took := s.between(8, 90)
	if catalog.replica < canaries && s.broken("catalog", 0) {
		took = s.between(1100, 1900)
	}
	s.log(catalog, "INFO", "Rendered seat map for show %d in %dms", show, s.spend(took))
	if s.service == "catalog" {
		s.log(edge, "INFO", "Answered GET /v2/shows/%d with status 200 in %dms", show, (s.now - began).Milliseconds())
	}
}

func (s *shop) book() {
	edge, booking, order := s.pick("edge"), s.pick("booking"), s.between(7_000_000, 8_000_000)
	s.log(edge, "INFO", "Accepted POST /v2/bookings from 198.51.100.%d", s.between(2, 250))
	s.log(booking, "INFO", "Opened booking %d for show %d", order, s.between(4100, 4990))
	if s.chance(0.03) {
		s.log(booking, "WARN", "Voucher %08x%08x has already been redeemed", s.Uint32(), s.Uint32())
	}
	if !s.holdSeats(booking, order) {
		s.log(booking, "ERROR", "Could not hold seats for booking %d: seats answered HTTP 503", order)
		s.log(edge, "ERROR", "Upstream booking failed with HTTP 502 after %dms", s.between(2050, 4300))
		return
	}
	wallet := s.pick("wallet")
	if s.chance(0.07) {
		s.log(wallet, "ERROR", "Card declined by issuer for booking %d", order)
		return
	}
	s.log(wallet, "INFO", "Captured payment for booking %d in %dms", order, s.spend(s.between(120, 640)))
	s.notify(order)
}

// holdSeats fails on the canaries once their pool is exhausted. Booking retries some of those calls.
func (s *shop) holdSeats(booking instance, order int) bool {
	for retried := false; ; retried = true {
		seats := s.pick("seats")
		switch {
		case seats.replica < canaries && s.broken("seats", 19*time.Second):
			wait := s.spend(s.between(2000, 2040))
			s.log(seats, "ERROR", "Timed out after %dms waiting for a connection to 10.8.0.%d:5432", wait, s.between(11, 14)).stack = poolStack
			if retried || s.chance(0.55) {
				return false
			}
		case retried || !s.chance(0.025):
			s.log(seats, "INFO", "Held seats for booking %d in %dms", order, s.spend(s.between(9, 70)))
			return true
		}
		s.log(booking, "WARN", "Retrying seat hold for booking %d", order)
	}
}

func (s *shop) notify(order int) {
	notifier := s.pick("notifier")
	s.log(notifier, "INFO", "Picked up confirmation job for booking %d", order)
	if s.broken("notifier", 0) {
		return
	}
	guest := s.between(1000, 99_000)
	s.log(notifier, "INFO", "Tickets for booking %d sent to guest%d@example.com", order, guest)
	s.log(s.pick("mail-relay"), "INFO", "Delivered message to guest%d@example.com in %dms", guest, s.spend(s.between(80, 900)))
}

// sweep is a periodic job of one canary, which stops when it gets no connection.
func (s *shop) sweep() {
	for at := 4 * time.Second; at < length; at += 15 * time.Second {
		if s.now = at; !s.broken("seats", 0) {
			s.log(s.replica("seats", 0), "INFO", "Released expired holds in %dms", s.between(30, 200))
		}
	}
}

func (s *shop) release() {
	s.now = releasedAt
	s.log(s.replica("deployer", 0), "INFO", "Rolling out %s %s, replacing %s", s.service, s.to, s.from)
}

// exhaustPool logs the few lines that open the outage, and a crash well into it.
func (s *shop) exhaustPool() {
	for i := range 3 {
		s.now = brokenAt + time.Duration(i)*4300*time.Millisecond
		s.log(s.replica("seats", i%canaries), "WARN", "Connection pool seats-db is saturated with %d threads waiting", 11+9*i)
	}
	s.now = brokenAt + 11*time.Minute + 7*time.Second
	s.log(s.replica("seats", 1), "FATAL", "Liveness probe failed three times, shutting down")
}
