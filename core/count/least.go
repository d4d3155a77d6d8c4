package count

import (
	"math/bits"
	"slices"
)

// least keeps the limit least of the items offered, as a heap with the greatest on top.
type least[T any] []T

func (h *least[T]) offer(r T, limit int, order func(a, b T) int) {
	heap := *h
	if len(heap) < limit {
		heap = append(heap, r)
		for at := len(heap) - 1; at > 0 && order(heap[at], heap[(at-1)/2]) > 0; at = (at - 1) / 2 {
			heap[at], heap[(at-1)/2] = heap[(at-1)/2], heap[at]
		}
		*h = heap
		return
	}
	if limit == 0 || order(r, heap[0]) >= 0 {
		return
	}
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && order(heap[child+1], heap[child]) > 0 {
			child++
		}
		if order(heap[child], r) <= 0 {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = r
}

// push is append for a slice that will grow large, which append would copy more often.
func push[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = append(make([]T, 0, max(1, 2*len(items))), items...)
	}
	return append(items, item)
}

// leastByHash keeps the n of more items that come first by hash, in no order, and gives the greatest of their hashes.
func leastByHash[T any](items []T, n int, refOf func(*T) *Ref) (kept []T, limit uint32) {
	hashes := slices.Grow(make([]uint32, 0, 256), len(items))[:len(items)]
	for i := range items {
		hashes[i] = refOf(&items[i]).hash
	}
	limit = nth(hashes, n-1)
	less, tied := 0, make([]T, 0, 2)
	for i, hash := range hashes {
		if hash == limit {
			tied = append(tied, items[i])
		}
		if items[less] = items[i]; hash < limit {
			less++
		}
	}
	slices.SortFunc(tied, func(a, b T) int { return byTime(*refOf(&a), *refOf(&b)) })
	return append(items[:less], tied[:n-less]...), limit
}

// nth gives the value that would stand at index n if values were sorted. It finds six bits
// at a time by counting, as comparisons of random values would cost more in wrong guesses.
func nth(values []uint32, n int) uint32 {
	rest := slices.Grow(make([]uint32, 0, 256), len(values))[:len(values)]
	for shift := bits.Len32(slices.Max(values)); shift > 0 && len(values) > 1; {
		shift = max(0, shift-6)
		var counts [64]int
		for _, value := range values {
			counts[value>>shift%64]++
		}
		digit := uint32(0)
		for ; n >= counts[digit]; digit++ {
			n -= counts[digit]
		}
		kept := 0
		for _, value := range values {
			if rest[kept] = value; value>>shift%64 == digit {
				kept++
			}
		}
		values = rest[:kept]
	}
	return values[0]
}
