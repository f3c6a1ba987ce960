// What Chromium, our loader or a page's libraries have, and TypeScript's own declarations lack.

declare const SETTINGS: { MAX_CHARS: number; SCROLLS: boolean; BINDING: string; mark: [string, string, string, string] };

declare var navigation: any;
declare var Scheduler: any;
declare var WorkerGlobalScope: any;
declare var WorkerNavigator: any;
declare var webkitRequestAnimationFrame: typeof requestAnimationFrame;
declare var webkitCancelAnimationFrame: typeof cancelAnimationFrame;
declare var jQuery: any;

interface Window {
  __longinus: any;
  Date: DateConstructor;
}
