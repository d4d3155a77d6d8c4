package tui

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

var shopOpens = time.Date(2026, time.March, 10, 10, 0, 0, 0, time.UTC)

func shopCloses() time.Time { return shopOpens.Add(time.Hour) }

// logLine writes an event some time after the shop opens; fields come in pairs.
func logLine(after time.Duration, level, service, message string, fields ...string) string {
	record := map[string]string{"timestamp": shopOpens.Add(after).Format(time.RFC3339Nano), "level": level, "service": service, "message": message}
	for pair := range slices.Chunk(fields, 2) {
		record[pair[0]] = pair[1]
	}
	text, _ := json.Marshal(record)
	return string(text) + "\n"
}

// shopLog is an hour with one order every four seconds. From 10:40 each fails in
// pay, on version 2.0: 300 errors, a third of them on the pod pay-a. Receipts stop
// then, and 180 warnings about coupons go on as before.
func shopLog() string {
	var out strings.Builder
	for i := range 900 {
		at, trace, pod := time.Duration(i)*4*time.Second, fmt.Sprintf("%032x", 0xabc000+i), []string{"pay-a", "pay-b", "pay-b"}[i%3]
		out.WriteString(logLine(at, "info", "gateway", fmt.Sprintf("Accepted order %d", 5000+i), "trace_id", trace))
		out.WriteString(logLine(at+5*time.Millisecond, "info", "pay", fmt.Sprintf("Checked basket %d", 5000+i), "trace_id", trace, "pod", pod, "version", "1.9"))
		if i < 600 {
			out.WriteString(logLine(at+20*time.Millisecond, "info", "pay", fmt.Sprintf("Receipt %d sent", 5000+i), "trace_id", trace, "pod", pod, "version", "1.9"))
		} else {
			out.WriteString(logLine(at+20*time.Millisecond, "error", "pay", fmt.Sprintf("Connection refused to 10.0.0.%d:6379", 1+i%4/3),
				"trace_id", trace, "pod", pod, "version", "2.0", "region", "eu west",
				"stack_trace", "java.net.ConnectException: refused\n\tat shop.Cache.open(Cache.java:12)"))
		}
		if i%5 == 0 {
			out.WriteString(logLine(at+time.Second, "warn", "cart", fmt.Sprintf("Coupon %d has expired", 100+i)))
		}
	}
	return out.String()
}

// hostileLog holds what has broken other terminals' layouts.
func hostileLog() string {
	var out strings.Builder
	for i, message := range []string{
		"[red] is a word \x1b[31mand this is not red\x1b[0m",
		"a title \x1b]0;owned\a and a clipboard \x1b]52;c;b3duZWQ=\a and \u009b2J",
		"连接被拒绝，正在重试 数据库 連線 ｆｕｌｌ　ｗｉｄｔｈ " + strings.Repeat("宽", 150),
		"family 👨‍👩‍👧‍👦 flag 🇯🇵 keycap 1️⃣ heart ❤️ e\u0301 \u0301alone",
		"first line\nsecond line\ttabbed\rreturn\bback\x00",
		"\u202eright to left\u202c and zero\u200bwidth",
		"login with db_password=hunter2 failed",
		strings.Repeat("unbroken", 2000),
		"",
	} {
		for repeat := range 3 {
			out.WriteString(logLine(time.Duration(3*i+repeat)*time.Second, "error", []string{"支付服务", "\x1b[5mblink", "🔥"}[i%3], message,
				"trace_id", "t\x1b[2J"+string(rune('a'+repeat)), "标签\x1b[1m", message, "quo\"te =", "a \"b\" c"))
		}
	}
	return out.String()
}

// variedLog has fourteen patterns, two more than a package lists, each twice within a minute.
func variedLog() string {
	var log strings.Builder
	for i, noun := range strings.Fields("disk queue lease cache mirror socket ledger router broker schema buffer tunnel cursor vault") {
		log.WriteString(strings.Repeat(logLine(time.Duration(i)*time.Second, "error", noun, noun+strings.Repeat(" "+noun+"s", i)+" broke"), 2))
	}
	return log.String()
}
