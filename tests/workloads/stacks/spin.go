// main calls top, which calls middle, which calls hot.
package main

var state uint32

//go:noinline
func hot() {
	for turn := uint32(0); turn < 100000; turn++ {
		state = state*1664525 + turn
	}
}

//go:noinline
func middle() { hot() }

//go:noinline
func top() { middle() }

func main() {
	for round := 0; round < 1500; round++ {
		top()
	}
}
