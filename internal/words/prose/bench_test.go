package prose

import "testing"

func BenchmarkDescribe(b *testing.B) {
	for b.Loop() {
		Describe("order_list_orders", `Lists a shop's open orders, newest first. Use it when the person asks what is still to be shipped,
or what a customer has bought. Do not use it for refunds, or when the number is known. Returns each order's number, date and total.`)
	}
}

func BenchmarkIsWorkingRule(b *testing.B) {
	for b.Loop() {
		IsWorkingRule("An order always has a customer, a date and a list of the things that were bought.")
	}
}
