// The balance can be reached only through the account's methods.
// @profile ecmascript
// @rule run-to-completion
function openAccount(balance) {
  return {
    deposit(amount) { balance += amount; },
    withdraw(amount) {
      if (amount > balance) throw new Error("insufficient funds");
      balance -= amount;
    },
    report: () => `balance ${balance}`,
  };
}
const account = openAccount(100);
Promise.resolve(500).then(account.withdraw).catch((error) => console.log(error.message));
queueMicrotask(() => console.log(account.report()));
account.deposit(20);
console.log(typeof account.balance);
// @expect undefined
// @expect balance 120
// @expect insufficient funds
