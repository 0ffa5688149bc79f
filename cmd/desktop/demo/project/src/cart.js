export function total(items, off) {
  let sum = 0;
  for (const item of items) {
    sum += item.cents * item.count;
  }
  return sum - (sum * off) / 100;
}
