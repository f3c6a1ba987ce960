export default function About() {
  return <p>Founded by a {"quokka"}.</p>;
}
