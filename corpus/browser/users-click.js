// Microtasks run between the listeners of a user's click, and wait for the script under click().
// @profile browser
// @rule listener-checkpoint
// @click button at 5
const button = document.createElement("button");
document.body.appendChild(button);
for (const [target, name] of [[button, "button"], [document.body, "body"]]) {
  target.addEventListener("click", () => {
    console.log(name);
    queueMicrotask(() => console.log("job of " + name));
  });
}
button.click();
console.log("script");
// @expect button
// @expect body
// @expect script
// @expect job of button
// @expect job of body
// @expect button
// @expect job of button
// @expect body
// @expect job of body
