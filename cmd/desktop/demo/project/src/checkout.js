import { total } from "./cart.js";

export function checkout(order, payments) {
  return payments.charge(order.customer, total(order.items, order.discountPercent));
}
